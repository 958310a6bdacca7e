"""Is a written calculation or an itemised total wrong, allowing for rounding?"""

from scorers.arithmetic.equations import EQUALS, checked_equations
from scorers.arithmetic.totals import TOTAL, checked_totals
from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.scanning import Scan
from scorers.verdict import PASS, Outcome, Verdict, failed

_NO_CALCULATION = Verdict(Outcome.NOT_APPLICABLE, "the reply writes out no calculation")
_MOST_CHECKED = 1000


class Arithmetic(Check):
    patterns = frozenset([EQUALS, TOTAL])

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if self.patterns.isdisjoint(reply.present):
            return _NO_CALCULATION
        equations = list(checked_equations(reply.text, reply.spans(EQUALS)[:_MOST_CHECKED]))
        totals = list(checked_totals(reply.text, reply.spans(TOTAL)[:_MOST_CHECKED]))
        findings = [("a calculation that is wrong", span) for span, holds in equations if not holds]
        findings += [
            ("a total that its items do not add up to", s) for s, holds in totals if not holds
        ]
        if findings:
            return failed(findings)
        return PASS if equations or totals else _NO_CALCULATION
