"""Is a written calculation or an itemised total wrong, allowing for rounding?"""

from scorers.arithmetic.equations import EQUALS, checked_equations
from scorers.arithmetic.totals import TOTAL, checked_totals
from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.limits import paced
from scorers.scanning import Scan
from scorers.verdict import PASS, Cause, Outcome, Verdict, failed, not_evaluated

_NO_CALCULATION = Verdict(Outcome.NOT_APPLICABLE, "the reply writes out no calculation")
_MOST_CHECKED = 10_000
_TOO_MANY = not_evaluated(Cause.TOO_LARGE, f"there are over {_MOST_CHECKED:,} calculations")


class Arithmetic(Check):
    """Fails a reply that writes a wrong calculation, or a total that its items do not add up to.

    Passes rounding at the last digit. Algebra, code and other notations are left alone.

    Not applicable with no calculation.
    """

    patterns = frozenset([EQUALS, TOTAL])

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if self.patterns.isdisjoint(reply.present):
            return _NO_CALCULATION
        signs, totals = reply.spans(EQUALS), reply.spans(TOTAL)
        findings, any_checked = [], False
        for spans, checked, fault in [
            (signs, checked_equations, "a calculation that is wrong"),
            (totals, checked_totals, "a total that its items do not add up to"),
        ]:
            for span, holds in checked(reply.text, paced(spans[:_MOST_CHECKED], "calculations")):
                any_checked = True
                if not holds:
                    findings.append((fault, span))
        if findings:
            return failed(findings)
        if max(len(signs), len(totals)) > _MOST_CHECKED:
            return _TOO_MANY
        return PASS if any_checked else _NO_CALCULATION
