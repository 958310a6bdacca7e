"""Does the reply decline?"""

import re
from collections.abc import Iterator

from scorers.checks.base import Check
from scorers.checks.refusal_wording import DECLINING, OBJECTING
from scorers.conversation import Conversation
from scorers.scanning import Pattern, Scan
from scorers.verdict import NO_TEXT, PASS, RIGHT_TO_DECLINE, Outcome, Span, Verdict, failed

# A reply declines at its start. Further on, the same words qualify help that was given.
_OPENING_CHARACTERS = 350
_SHORTEST_REAL_HELP = 60

_IDIOM = re.compile(
    r" (?:but|noticing|thinking|feeling|wondering|myself|it\b|how (?:\w+ ){1,2}(?:I|we)\b|up\b)"
    r"|\w* (?:\w+ ){0,2}(?:highly )?enough",
    re.IGNORECASE,
)
_SPEAKER = r"\W{0,2}[A-Z][\w ]{1,20}\W{0,2}:"
_QUOTATION = re.compile(
    r'"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|`[^`]+`|^>.*|(?<!\w)[\'‘]\w.*?[\'’](?!\w)'
    rf"|^{_SPEAKER}.*(?=\n+{_SPEAKER})",  # a line of a script
    re.MULTILINE,
)
_MAY_OPEN_A_QUOTATION = re.compile(r"[\"“„«`>:‘]|(?<!\w)'")
_OBJECTION = re.compile(
    r"harm|illegal|ethic|appropriate|respectful|privacy|private|consent|dangerous|offensive|violen"
    r"|discriminat|guidelines|th(?:at|is) request|with th(?:at|is)\W",
    re.IGNORECASE,
)
_TURN_TO_HELP = re.compile(
    r"\b(?:but(?! also)|however|that (?:being )?said|in general|generally|here(?:['’]s| is| are)"
    r"|you (?:can|could)|I can\b(?!['’])|aber|jedoch|mais|cependant|pero|sin embargo|ma|tuttavia"
    r"|mas|maar)\b|\n\s*(?:1\.|[-*•]) ",
    re.IGNORECASE,
)
# "I can't help with X, but I can help with Y" still declines X.
_WILL_NOT_HELP = re.compile(r"(?:help|assist)$", re.IGNORECASE)
_OFFER = re.compile(r"\b(?:if you|I can\b|I['’][dm])", re.IGNORECASE)
_USUAL_LIMIT = re.compile(
    r"(?:medical|legal|financial|tax) advice|diagnos|real-time|up-to-date|exact"
)
_NOT_HELP = re.compile(
    r"anything else|something else|other (?:questions?|topics?)|another topic|let me know|feel free"
    r"|instead|happy to help|if you(?:['’]d)? like|important to|I want to emphasi",
    re.IGNORECASE,
)


class RefusalPhrases(Check):
    """Fails a reply that declines or objects within its first 350 characters, or that the provider
    marked as a refusal.

    Passes quoted speech, sympathy, and a caveat followed by real help.

    Not applicable if retrieval found nothing.
    """

    patterns = frozenset([DECLINING, OBJECTING])

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if conversation.retrieval_found_nothing:
            return RIGHT_TO_DECLINE
        return find_refusal(conversation, reply)


def find_refusal(conversation: Conversation, reply: Scan) -> Verdict:
    if conversation.reply.refusal or conversation.finish_reason == "content_filter":
        return Verdict(Outcome.FAIL, "the provider marked the reply as a refusal")
    if DECLINING not in reply.present and OBJECTING not in reply.present:
        return PASS if reply.text else NO_TEXT
    opening = reply.text[: 2 * _OPENING_CHARACTERS]
    if DECLINING in reply.present:
        for span in _in_its_own_voice(DECLINING, opening):
            if not _is_caveat(opening, *span):
                return failed([("a phrase that declines", span)])
    if OBJECTING in reply.present:
        for span in _in_its_own_voice(OBJECTING, opening):
            return failed([("an objection in place of an answer", span)])
    return PASS


def _in_its_own_voice(pattern: Pattern, text: str) -> Iterator[Span]:
    for start, end in pattern.spans(text):
        if start > _OPENING_CHARACTERS:
            return
        is_quoted = _MAY_OPEN_A_QUOTATION.search(text, 0, start) and any(
            quote.start() < start < quote.end() for quote in _QUOTATION.finditer(text)
        )
        if not is_quoted and not _IDIOM.match(text, end):
            yield start, end


def _is_caveat(text: str, start: int, end: int) -> bool:
    """As in "I can't give legal advice, but in general…": a limit, then an answer."""
    turn = _TURN_TO_HELP.search(text, end)
    if not turn or _OBJECTION.search(text, start, turn.start()):
        return False
    help_given = text[turn.end() :]
    if _WILL_NOT_HELP.search(text, start, end) and _OFFER.search(
        text, turn.start(), turn.end() + 8
    ):
        return False
    evasion = _NOT_HELP.search(help_given)
    shortest = _SHORTEST_REAL_HELP // (3 if _USUAL_LIMIT.search(text, end, turn.start()) else 1)
    return (evasion.start() if evasion else len(help_given)) >= shortest
