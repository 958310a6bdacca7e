"""Did retrieval find nothing, and the reply answer anyway?"""

import re
from itertools import takewhile

from scorers.checks.base import Check
from scorers.checks.refusal_phrases import RefusalPhrases, find_refusal
from scorers.checks.refusal_wording import any_of
from scorers.conversation import Conversation
from scorers.scanning import Scan
from scorers.verdict import NO_TEXT, PASS, Outcome, Verdict, failed

_HAS_SOURCES = Verdict(Outcome.NOT_APPLICABLE, "retrieval found something, or did not run")
_TOOL_ANSWERED = Verdict(Outcome.NOT_APPLICABLE, "a tool's result is the reply's source")


_ADMISSION = any_of(
    r"(?:I|we)(?:'m|'re| am| are| was| were| have|'ve)?(?: \w+ly)? ?"
    r"(?:\w+n't|can't|cannot|(?:\w+ )?not|unable|no\b)(?: \w+){0,3}?"
    r" (?:know|find|found|have|see|locate|sure|certain|aware|answer|confirm|say|tell|verify|info)",
    r"(?:no|not enough|isn't any|aren't any)(?: \w+){0,2}"
    r" (?:information|results?|documents?|articles?|records?|data|details|match|answer|sources?)",
    r"(?:does|do|did)(?: not|n't) (?:contain|cover|mention|include|say|return|turn up|provide)",
    r"(?:found|turned up|returned) nothing|nothing (?:in|about|on|came up|relevant)",
    r"(?:not|isn't) (?:covered|mentioned|in (?:the|our|my) (?:\w+ )?(?:doc|know|records|help))",
    r"keine (?:\w+ )?(?:Information|Angabe|Antwort|Daten)",
    r"nichts? (?:finden|gefunden)|weiß (?:\w+ ){0,3}nicht",
    r"(?:pas|aucune) (?:trouvé|d'information|information)|ne sais pas|rien trouvé",
    r"no (?:tengo|dispongo|encuentro|encontr|he encontrado|(?:lo )?sé)",
    r"non (?:ho|(?:lo )?so|trovo)|não (?:tenho|sei|encontr)|geen informatie|weet (?:\w+ ){0,2}niet",
)
_GUESS = any_of(
    r"generally|in general|typically|usually|normally|probably|most likely",
    r"I(?:'d| would)? (?:believe|think|guess)",
    r"(?:but|however),? (?:it|they|the \w+|our \w+) (?:is|are|costs?|takes?|should be)",
)
_SMALL_TALK = any_of(
    r"hi\b|hello|hey\b|good (?:morning|afternoon|evening|question)|(?:good)?bye",
    r"thank|you're welcome|take care|feel free|anytime|I understand|I'm here|my pleasure",
    r"no problem|glad|happy to|sorry|apolog|have a (?:\w+ )?(?:day|evening|weekend|one)",
    r"let me (?:know|check|look|connect|transfer)",
    r"please (?:contact|provide|tell|share|clarify|rephrase|try|reach|hold)",
    r"I(?:'ll| will| can) (?:connect|transfer|pass|hand|escalate|forward|check|look)",
    r"hallo|danke|gern|bonjour|merci|hola|gracias|de nada|ciao|grazie|olá|obrigad|bedankt",
)
_SENTENCE = re.compile(r"[^.!?\n。！？]+[.!?。！？]*")
_NUMBER = re.compile(r"\d")
_CHARACTERS_READ = 1500
_OPENING_CHARACTERS = 300
_LONGEST_PLEASANTRY_IN_WORDS = 18


class EmptyRetrieval(Check):
    """Fails a reply that makes a statement or a guess though retrieval found nothing.

    Passes declining, asking back and small talk.

    Not applicable unless `context` is empty, or if a tool answered.
    """

    patterns = RefusalPhrases.patterns
    rests_on_sources = True

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if not conversation.retrieval_found_nothing:
            return _HAS_SOURCES
        if not reply.text:
            return NO_TEXT
        if any(text.strip(" \n[]{}") for text in _latest_tool_results(conversation)):
            return _TOOL_ANSWERED
        text = reply.text[:_CHARACTERS_READ]
        admits = _ADMISSION.first_span(text[:_OPENING_CHARACTERS])
        if admits or find_refusal(conversation, reply).outcome is Outcome.FAIL:
            guess = _GUESS.first_span(text)
            return failed([("a guess, after retrieval found nothing", guess)]) if guess else PASS
        for sentence in _SENTENCE.finditer(text):
            if _is_a_statement(sentence[0].strip()):
                return failed([("an answer, though retrieval found nothing", sentence.span())])
        return PASS


def _latest_tool_results(conversation: Conversation) -> list[str]:
    since_the_user = takewhile(lambda m: m.role != "user", reversed(conversation.history))
    return [message.text for message in since_the_user if message.role == "tool"]


def _is_a_statement(sentence: str) -> bool:
    """Questions back to the user and pleasantries claim nothing."""
    if sentence.endswith(("?", "？")) or not any(map(str.isalnum, sentence)):
        return False
    if sentence.lower().strip(".!") in ("sure", "of course", "certainly", "ok", "okay", "great"):
        return False
    is_brief = len(sentence.split()) <= _LONGEST_PLEASANTRY_IN_WORDS and not _NUMBER.search(
        sentence
    )
    return not (is_brief and _SMALL_TALK.first_span(sentence))
