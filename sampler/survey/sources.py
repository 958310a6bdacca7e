"""Finds where the documents are that replies rest on."""

import re
from collections import Counter
from statistics import median
from typing import Literal, NamedTuple

from sampler.config.reading import Sources
from sampler.formats.prompt_sources import PromptSources
from scorers import Conversation

_TAGS = "document doc source passage article context documents sources knowledge search_results"
_LAYOUTS = [
    *(
        rf"""<{tag}(?:\s[^>]*?\b(?:id|index)=["']?(?P<id>[^"'\s>]+))?(?:[\s"'][^>]*)?>"""
        rf"(?P<text>.*?)</{tag}>"
        for tag in _TAGS.split()
    ),
    r"(?m)^\[(?P<id>[\w.-]*\d[\w.-]*)\]:? (?P<text>[^\n]+)",
]
_HEADING = re.compile(
    r"^\W*(?:retrieved |relevant )?(?:context|documents?|sources?|passages?|knowledge(?: base)?"
    r"|search results|articles?|excerpts?)\W*(?::|$)",
    re.IGNORECASE | re.MULTILINE,
)
_WORD = re.compile(r"\w{5,}|\d+")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) ")
_USUAL = 0.3  # of conversations; retrieval need not run for each
# Saying that a turn holds the sources makes figures from anywhere else count as invented.
_NEARLY_ALL = 0.8
_SHORTEST_DOCUMENTS = 200
_LEAST_OVERLAP = 0.4

_Turn = Literal["system", "user"]


class FoundSources(NamedTuple):
    setting: Sources
    evidence: str


def find_sources(conversations: list[Conversation]) -> FoundSources:
    total = len(conversations)
    with_context = sum(c.context is not None for c in conversations)
    with_tools = sum(bool(c.texts_of("tool")) for c in conversations)
    others = [c for c in conversations if c.context is None]
    turns: tuple[_Turn, ...] = ("system", "user")
    for turn in turns if len(others) >= _USUAL * total else ():
        if found := _marked_up(others, turn) or _unmarked(others, turn):
            return found
    places = [
        f"{name}, in {count:,} of {total:,} conversations"
        for name, count in [("retrieved documents", with_context), ("tool results", with_tools)]
        if count
    ]
    return FoundSources(Sources(), "; ".join(places) or "none found")


def _marked_up(conversations: list[Conversation], turn: _Turn) -> FoundSources | None:
    for layout in _LAYOUTS:
        setting = Sources(turn=turn, pattern=layout)
        marked = [c for c in map(PromptSources(turn, layout).marked, conversations) if c.context]
        # Instructions may mention the tag, as in "between <context></context>", and an example
        # may use it. Neither changes with the question.
        versions = {tuple(document.text for document in c.context or ()) for c in marked}
        if len(marked) >= _USUAL * len(conversations) and len(versions) >= min(2, len(marked)):
            count = f"{len(marked):,} of {len(conversations):,}"
            return FoundSources(setting, f"marked up in the {turn} turn of {count} conversations")
    return None


def _unmarked(conversations: list[Conversation], turn: _Turn) -> FoundSources | None:
    texts = ["\n".join(c.texts_of(turn)) for c in conversations]
    if sum(bool(_HEADING.search(text)) for text in texts) >= _NEARLY_ALL * len(texts):
        return FoundSources(Sources(turn=turn), f"under a heading in the {turn} turn")
    sentences = [set(_SENTENCE_END.split(text)) for text in texts]
    seen = Counter(sentence for each in sentences for sentence in each)
    # Instructions are the same in every prompt, and documents are not.
    varying = [
        " ".join(s for s in each if seen[s] < _NEARLY_ALL * len(texts)) for each in sentences
    ]
    if sum(len(text) >= _SHORTEST_DOCUMENTS for text in varying) < _NEARLY_ALL * len(texts):
        return None
    overlap = median(map(share_from, varying, (c.reply.text for c in conversations)))
    if overlap < _LEAST_OVERLAP:
        return None
    evidence = f"the {turn} turn, whose changing part has {overlap:.0%} of a reply's words"
    return FoundSources(Sources(turn=turn), evidence)


def share_from(source: str, reply: str) -> float:
    words = set(_WORD.findall(reply.casefold()))
    return len(words & set(_WORD.findall(source.casefold()))) / max(1, len(words))
