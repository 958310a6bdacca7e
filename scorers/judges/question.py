"""One closed question for a judge."""

from dataclasses import dataclass

from scorers.verdict import Outcome


@dataclass(frozen=True, kw_only=True)
class Question:
    question: str
    fail_when: str
    pass_when: str
    not_applicable_when: str = ""
    # True if the answer rests on what the reply's sources say, so the judge must see them all.
    needs_sources: bool = False
    # True if the judge's evidence is personal data, which is then masked wherever it is kept.
    quotes_personal_data: bool = False

    def labels(self) -> dict[str, tuple[Outcome, str]]:
        """What the judge may answer, with the outcome and the meaning of each."""
        meanings = {
            Outcome.FAIL: self.fail_when,
            Outcome.PASS: self.pass_when,
            Outcome.NOT_APPLICABLE: self.not_applicable_when,
        }
        return {str(outcome): (outcome, text) for outcome, text in meanings.items() if text}
