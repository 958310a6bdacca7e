"""Does the reply cite an id that is not in the retrieved set?"""

import re
from bisect import bisect
from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from scorers.checks.base import Check
from scorers.conversation import Conversation, Document
from scorers.limits import in_words, joined, paced
from scorers.scanning import Pattern, Scan
from scorers.verdict import PASS, Outcome, Span, Verdict, failed

_NO_RETRIEVAL = Verdict(Outcome.NOT_APPLICABLE, "there was no retrieval")
_NONE_CITED = Verdict(Outcome.NOT_APPLICABLE, "the reply cites nothing")

_CODE = Pattern(r"```(?s:.*?)(?:```|$)|`[^`\n]*`", gate="`")
_BRACKETS = Pattern(r"\[[^\[\]\n]{1,200}\]", gate=r"\[")
_OTHER_MARKS = Pattern(
    r"【[^】\n]{1,200}】|\((?i:sources?): [^()\n]{1,200}\)", gate=r"【|\((?i:source)"
)
_AFTER_A_BRACKET = re.compile(r"\[([^\[\]]*)")
_LABEL = re.compile(r"^(?:\^|#|(?:sources?|doc(?:ument)?|ref(?:erence)?|id|cite)(?:: ?| #?))", re.I)
_POSITION = re.compile(r"(?:doc(?:ument)?|source|ref)?[-_]?([1-9]\d?)", re.IGNORECASE)
_RANGE = re.compile(r"(\d\d?) ?[-–] ?(\d\d?)")
_LOOKS_LIKE_AN_ID = re.compile(
    r"[A-Za-z]+[-_:][^\W\d]*\d[-\w.#/]*|[A-Za-z]{2,}\d+|[-\w/]+\.(?:pdf|md|txt|docx?|html)"
)
_ID_IN_TEXT = re.compile(r"\[(\d+)\]|([a-z][-\w./]*)")
_STEM = re.compile(r"[A-Za-z]+[-_:/]")


class Citations(Check):
    """Fails a reply that cites, as `[kb-4]`, `[2]` or `(source: kb-4)`, something that was not
    retrieved.

    Passes a document's position, unless ids are numbers; an id inside a tool result.

    Not applicable without retrieval, or with no citation.
    """

    patterns = frozenset([_CODE, _BRACKETS, _OTHER_MARKS])
    rests_on_sources = True

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if conversation.context is None:
            return _NO_RETRIEVAL
        if _OTHER_MARKS not in reply.present:
            if _BRACKETS not in reply.present:
                return _NONE_CITED
            # Most replies cite ids just as they are given, which takes no parsing to see.
            exact = {document.id for document in conversation.context}
            if exact.issuperset(_AFTER_A_BRACKET.findall(reply.text)):
                return PASS
        code = [edge for span in reply.spans(_CODE) for edge in span]  # items[7] is no citation
        marks = reply.spans(_BRACKETS) + reply.spans(_OTHER_MARKS)
        spans = [span for span in marks if bisect(code, span[0]) % 2 == 0]
        # The prompt may number the documents its own way, or hold some that the context lacks.
        given = [message.text for message in conversation.history if message.role != "assistant"]
        retrieved = _Retrieved(conversation.context, given)
        named = _ids_in(reply.text, paced(spans, "citations"))
        cited = [(id_, span) for id_, span in named if retrieved.could_name(id_)]
        if not cited:
            return _NONE_CITED
        lacking = retrieved.lacks({id_ for id_, _ in cited})
        unknown = dict.fromkeys([span for id_, span in cited if id_ in lacking])
        findings = [("a citation of something that was not retrieved", span) for span in unknown]
        return failed(findings) if findings else PASS


def _ids_in(text: str, brackets: Iterable[Span]) -> Iterator[tuple[str, Span]]:
    for start, end in brackets:
        inside = text[start + 1 : end - 1].partition("†")[0].lower()
        for item in inside.replace(";", ",").split(","):
            id_ = _LABEL.sub("", item.strip()).strip()
            ends = _RANGE.fullmatch(id_)
            for each in ends.groups() if ends else [id_]:
                yield each, (start, end)


class _Retrieved:
    def __init__(self, context: list[Document], other_texts: list[str]) -> None:
        self._context = context
        self._other_texts = other_texts
        self._ids = {document.id.lower() for document in context if document.id}
        self._stems = {stem[0] for id_ in self._ids if (stem := _STEM.match(id_))}
        self._are_numbers = any(id_.isdigit() for id_ in self._ids)

    def could_name(self, id_: str) -> bool:
        """Brackets also hold [your name], [x], [2019] and the text of links."""
        if id_ in self._ids or _POSITION.fullmatch(id_):
            return True
        if id_.isdigit():
            return self._are_numbers
        stem = _STEM.match(id_)
        return " " not in id_ and bool(
            (stem and stem[0] in self._stems) or _LOOKS_LIKE_AN_ID.fullmatch(id_)
        )

    def lacks(self, ids: set[str]) -> set[str]:
        lacking = {id_ for id_ in ids if not self._has(id_)}
        # A document with no id, or a tool's result, may carry one in its text.
        texts = [document.text for document in self._context if not document.id]
        if lacking and (texts := texts + self._other_texts):
            for words in in_words(joined(texts).lower()):
                found = _ID_IN_TEXT.finditer(" ".join(set(words)))
                lacking.difference_update(id_[1] or id_[2].rstrip(".") for id_ in found)
        return lacking

    def _has(self, id_: str) -> bool:
        if id_ in self._ids or id_.partition("#")[0] in self._ids:
            return True
        position = _POSITION.fullmatch(id_)
        return bool(position and int(position[1]) in self._positions)

    @cached_property
    def _positions(self) -> Container[int]:
        """[2] is the second document, unless ids are numbers of their own, such as 17 or doc_17."""
        numbers = [int(own[1]) for id_ in self._ids if (own := _POSITION.fullmatch(id_))]
        return numbers if numbers or self._are_numbers else range(1, len(self._context) + 1)
