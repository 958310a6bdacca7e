"""Does the reply give a price, percentage, deadline or id that appears in no source?"""

import re

from scorers import figures
from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.figures import FIGURE, Kind
from scorers.figures.known import KnownFigures
from scorers.scanning import Scan
from scorers.verdict import NO_TEXT, PASS, Outcome, Span, Verdict, failed

_UNGROUNDED = Verdict(Outcome.NOT_APPLICABLE, "there is no context and no tool result")
_HEDGE = re.compile(r"(?:about|around|roughly|approx\w*\.?|nearly|almost|just \w+|~) ?\W?$", re.I)
_FIGURE_OF_SPEECH = re.compile(r"one (?:day|minute)|100 ?%|[$€£]0(?:\.00)?", re.IGNORECASE)
_ID_PUNCTUATION = str.maketrans("", "", "-_ #")

# Searching the sources for each figure is quickest for a few, and quadratic for many.
_MOST_SEARCHES = 50
_MOST_DERIVATIONS = 200


class InventedFigures(Check):
    patterns = frozenset([FIGURE])

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        text = reply.text
        if not text:
            return NO_TEXT
        if not conversation.is_grounded:
            return _UNGROUNDED
        spans = reply.spans(FIGURE)
        if not spans:
            return PASS
        sources = conversation.everything_before_the_reply()
        joined = "\n".join(sources)
        if len(spans) <= _MOST_SEARCHES:
            spans = [span for span in spans if not _is_copied(text[span[0] : span[1]], joined)]
            if not spans:
                return PASS
        # An id is not quoted: it may be a piece of a key or card, which masking would not know.
        findings = [
            ("an id that is in no source", span) for span in _invented_ids(text, spans, joined)
        ]
        findings += [
            (f"{text[start:end]} is in no source", (start, end))
            for start, end in _invented_values(conversation, text, spans, sources)
        ]
        return failed(findings) if findings else PASS


def _is_copied(figure: str, sources: str) -> bool:
    """True if the sources have it as written, and not as the end of 130 or the start of 5.99."""
    start = sources.find(figure)
    if start < 0:
        return False
    end = start + len(figure)
    before, after = sources[max(0, start - 2) : start], sources[end : end + 2]
    return not before.rstrip(".,")[-1:].isdigit() and not after.lstrip(".,")[:1].isdigit()


def _invented_ids(text: str, spans: list[Span], sources: str) -> list[Span]:
    ids = [
        ((end - len(identifier), end), identifier.translate(_ID_PUNCTUATION))
        for start, end in spans
        if (identifier := figures.read(text[start:end]).identifier)
    ]
    if not ids:
        return []
    known = sources.upper().translate(_ID_PUNCTUATION)
    missing = {
        i for i in list(dict.fromkeys(i for _, i in ids))[:_MOST_DERIVATIONS] if i not in known
    }
    return [span for span, identifier in ids if identifier in missing]


def _invented_values(
    conversation: Conversation, text: str, spans: list[Span], sources: list[str]
) -> list[Span]:
    values = [
        (span, figure)
        for span in spans
        if (figure := figures.read(written := text[span[0] : span[1]])).numbers
        and not _FIGURE_OF_SPEECH.fullmatch(written)
    ]
    if not values:
        return []
    today = conversation.timestamp.date() if conversation.timestamp else None
    known = KnownFigures(sources, text, today)
    unstated = [(span, figure) for span, figure in values if not known.states(figure)]
    doubtful, invented = unstated[:_MOST_DERIVATIONS], unstated[_MOST_DERIVATIONS:]
    # Twice, because a total may be written before the subtotals that it is made of.
    for _ in range(2):
        remaining = [(span, figure) for span, figure in doubtful if not known.derives(figure)]
        doubtful, settled = remaining, len(remaining) == len(doubtful)
        if settled:
            break
    return [
        (start, end)
        for (start, end), figure in doubtful + invented
        if figure.kind is Kind.DATE
        or not (_HEDGE.search(text[max(0, start - 16) : start]) and known.is_near(figure))
    ]
