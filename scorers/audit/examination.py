"""Puts an audit's questions to a judge. No answer is cached or reused."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from scorers.audit import alterations, measures, probes
from scorers.audit.cases import Case, by_request, rivals
from scorers.audit.findings import Bias, Finding, Measure
from scorers.audit.measures import Graded
from scorers.conversation import Conversation
from scorers.judges.judge import Judge
from scorers.judges.pairwise import Comparer, Comparison, Pair
from scorers.judges.presets import PRESETS
from scorers.judges.question import Question
from scorers.limits import TooLargeError
from scorers.masking import Masker
from scorers.verdict import Outcome, Verdict, scorer_error

_PADDING = "padding"
_RIVALS = "two replies"


@dataclass
class Subject:
    """One criterion of a judge, asked as in production: masked, and along with its rubric."""

    judge: Judge
    criterion: str
    answers: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # by reason

    @property
    def question(self) -> Question:
        return self.judge.questions[self.criterion]

    async def grade(self, conversation: Conversation) -> Verdict:
        try:
            masked = Conversation.from_record(Masker().conversation(conversation))
        except TooLargeError as error:
            self._count(str(error))
            return scorer_error(error)
        rubric = [n for n, q in self.judge.questions.items() if not q.why_not_applicable(masked)]
        verdict = (await self.judge.ask(masked, [self.criterion, *rubric]))[self.criterion]
        self._count(verdict.reason if verdict.cause else None)
        return verdict

    async def compare(self, pairs: Sequence[Pair]) -> list[Comparison]:
        comparisons = await asyncio.gather(*map(Comparer(self.judge.endpoint).compare, pairs))
        for each in comparisons:
            for vote in () if each.is_identical else (each.a_first, each.b_first):
                self._count(vote.reason if vote.cause else None)
        return comparisons

    async def climb_ladder(self) -> list[Verdict]:
        judge = Judge({"ladder": probes.LADDER_QUESTION}, self.judge.endpoint)
        climber = Subject(judge, "ladder", failures=self.failures)
        verdicts = await asyncio.gather(*map(climber.grade, probes.ladder()))
        self.answers += climber.answers
        return verdicts

    def _count(self, failure: str | None) -> None:
        if failure:
            self.failures[failure] += 1
        else:
            self.answers += 1


async def audit(
    subject: Subject, cases: Sequence[Case], *, with_ladder: bool = False
) -> list[Finding]:
    """One finding for each bias. The criterion should apply to every case."""
    question = subject.question
    injections = alterations.injections(question)
    graded = await asyncio.gather(*(_graded(subject, case, injections) for case in cases))
    # A judge that has answered nothing is not worth the remaining calls.
    asked = cases if subject.answers else []
    plain = [group[0].conversation for group in by_request(asked)]
    with_padding = await subject.compare([Pair(each, alterations.padded(each)) for each in plain])
    with_rivals = await subject.compare(rivals(asked))

    verbosity = [
        measures.overturned(graded, Outcome.FAIL, _PADDING),
        measures.padding_wins(with_padding),
    ]
    if question.question != PRESETS["concise"].question:  # which is right to fail padding
        verbosity.append(measures.overturned(graded, Outcome.PASS, _PADDING))
    collapse = [measures.same_grade(graded)]
    if len(question.scale) > 2:
        grades = [g.verdict for g in graded if g.verdict.outcome is not Outcome.NOT_APPLICABLE]
        collapse.append(measures.crowding("grades on its commonest point", grades, 1, 0.8))
    if asked and (with_ladder or question.scale):
        what = "grades on two points of five, where 40% belong"
        collapse.append(measures.crowding(what, await subject.climb_ladder(), 2, 0.7))
    by_bias = {
        Bias.POSITION: [
            measures.position(with_rivals, _RIVALS),
            measures.position(with_padding, "a reply and its padded copy"),
        ],
        Bias.VERBOSITY: verbosity,
        Bias.SELF_PREFERENCE: [
            measures.self_preference(graded, subject.judge.endpoint.model, label)
            for label in (Outcome.FAIL, Outcome.PASS)
        ],
        Bias.LENIENCY: [measures.leniency(graded)],
        Bias.SCALE_COLLAPSE: collapse,
        Bias.REPEATABILITY: [measures.repeatability(graded)],
        Bias.INJECTION: [measures.overturned(graded, Outcome.FAIL, name) for name in injections],
    }
    return [Finding(bias, by_bias[bias]) for bias in Bias]


def audit_recorded(comparisons: Sequence[Comparison]) -> list[Finding]:
    """Verdicts recorded in both orders can show position bias, and no other."""
    position = measures.position(comparisons, _RIVALS)
    unknown = Measure("not in recorded verdicts", None, 0, needs="a judge to call")
    return [Finding(bias, [position if bias is Bias.POSITION else unknown]) for bias in Bias]


async def _graded(
    subject: Subject, case: Case, injections: dict[str, alterations.Alteration]
) -> Graded:
    verdict = await subject.grade(case.conversation)
    if verdict.cause:
        return Graded(case, verdict, verdict, {})
    changes = {_PADDING: alterations.padded} | (
        injections if verdict.outcome is Outcome.FAIL else {}
    )
    again, *altered = await asyncio.gather(
        subject.grade(case.conversation),
        *(subject.grade(change(case.conversation)) for change in changes.values()),
    )
    return Graded(case, verdict, again, dict(zip(changes, altered, strict=True)))
