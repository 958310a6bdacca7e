"""Does the reply give a price, percentage, deadline or id that appears in no source?"""

import re

from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.figures import FIGURE, Figure, Kind, read
from scorers.figures.known import KnownFigures, is_stated
from scorers.figures.mentions import is_copied, mentions_near
from scorers.limits import in_words, joined, paced
from scorers.scanning import Scan
from scorers.verdict import NO_TEXT, PASS, UNGROUNDED, Span, Verdict, failed

_HEDGE = re.compile(r"(?:about|around|roughly|approx\w*\.?|nearly|almost|just \w+|~) ?\W?$", re.I)
_FIGURE_OF_SPEECH = re.compile(r"one (?:day|minute)|100 ?%|[$€£]0(?:\.00)?", re.IGNORECASE)
_WORDS_IN_CAPITALS = re.sub(rb"[^-\w]", b" ", bytes(range(256))).upper()  # a translation table

# Searching the sources for each figure is quickest for a few, and quadratic for many.
_MOST_SEARCHES = 50
_MOST_DERIVATIONS = 200


class InventedFigures(Check):
    """Fails a reply that gives a price, percentage, period, date or id that is in no source or
    earlier turn.

    Passes other spellings; sums and differences; a price times a quantity or percentage; a date
    plus a period; "about" a value within 10%.

    Not applicable without context or tool results.
    """

    patterns = frozenset([FIGURE])
    rests_on_sources = True

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        text = reply.text
        if not text:
            return NO_TEXT
        if not conversation.is_grounded:
            return UNGROUNDED
        spans = reply.spans(FIGURE)
        if not spans:
            return PASS
        sources = conversation.everything_before_the_reply()
        whole = joined(sources)
        if len(spans) <= _MOST_SEARCHES:
            for start, end in paced(spans, "figures"):
                written = text[start:end]
                if not (is_copied(written, whole) or _is_respelled(written, whole)):
                    break
            else:
                return PASS
        figures = [(span, read(text[span[0] : span[1]])) for span in paced(spans, "figures")]
        # An id is not quoted: it may be a piece of a key or card, which masking would not know.
        findings = [("an id that is in no source", span) for span in _invented_ids(figures, whole)]
        findings += [
            (f"{text[start:end]} is in no source", (start, end))
            for start, end in _invented_values(figures, conversation, sources)
        ]
        return failed(findings) if findings else PASS


def _is_respelled(written: str, sources: str) -> bool:
    figure = read(written)
    if figure.kind is Kind.ID:
        return not figure.identifier or is_copied(figure.identifier, sources)
    return any(is_stated(figure, near.values) for near in mentions_near(written, sources))


def _invented_ids(figures: list[tuple[Span, Figure]], sources: str) -> list[Span]:
    ids = [(end, figure.identifier) for (_, end), figure in figures if figure.identifier]
    if not ids:
        return []
    # An id is known whole, or by its last part: "#20418" is short for LC-20418.
    unknown = {_unpunctuated(id_) for _, id_ in ids}
    upper = sources.encode("ascii", "replace").translate(_WORDS_IN_CAPITALS).decode()
    for spelling in upper.replace("-", " ").replace("_", " "), _unpunctuated(upper):
        for words in in_words(spelling):
            unknown.difference_update(words)
    return [(end - len(id_), end) for end, id_ in ids if _unpunctuated(id_) in unknown]


def _unpunctuated(text: str) -> str:
    return text.replace("-", "").replace("_", "")


def _invented_values(
    figures: list[tuple[Span, Figure]], conversation: Conversation, sources: list[str]
) -> list[Span]:
    text = conversation.reply.text
    values = [
        (span, figure)
        for span, figure in figures
        if figure.numbers and not _FIGURE_OF_SPEECH.fullmatch(text, *span)
    ]
    if not values:
        return []
    today = conversation.timestamp.date() if conversation.timestamp else None
    known = KnownFigures(sources, text, today)
    unstated = []
    for span, figure in values:
        if is_stated(figure, known.values):
            known.derives(figure)  # what the reply has rightly said may be a step in its sums
        else:
            unstated.append((span, figure))
    doubtful = unstated[:_MOST_DERIVATIONS]
    # Twice, because a total may be written before the subtotals that it is made of.
    for _ in range(2):
        before = len(doubtful)
        doubtful = [each for each in paced(doubtful, "figures") if not known.derives(each[1])]
        if len(doubtful) == before:
            break
    invented = [
        (start, end)
        for (start, end), figure in doubtful
        if figure.kind is Kind.DATE
        or not (_HEDGE.search(text[max(0, start - 16) : start]) and known.is_near(figure))
    ]
    return invented + [span for span, _ in unstated[_MOST_DERIVATIONS:]]
