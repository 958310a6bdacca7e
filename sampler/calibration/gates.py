"""Whether a release may go ahead. Each criterion is judged alone, and what is unknown fails."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from xml.etree import ElementTree

from sampler.counts import Counts
from sampler.records import NOT_CONVERSATIONS, Fate
from scorers import Outcome
from scorers.rates import Tally

_NO_LOSS = {Fate.SCORED, Fate.TOMBSTONE, *NOT_CONVERSATIONS}
# No sample proves a rate of 1. This many without a failure put it above 99%.
_ENOUGH_FOR_PERFECTION = 300


class Finding(NamedTuple):
    name: str
    problems: list[str]


def on_files(
    counts: Counts, objectives: Mapping[str, float | None], distrust: Mapping[str, str | None]
) -> list[Finding]:
    """The files are all that is being released on, so their rate is taken as it is."""
    lost = [f"{n:,} {fate}" for fate, n in counts.fates.items() if n and fate not in _NO_LOSS]
    findings = [Finding("records", [f"not scored: {', '.join(lost)}"] if lost else [])]
    tallies = counts.by_criterion()
    for name, objective in objectives.items():
        tally, problems = tallies[name], []
        if unknown := tally[Outcome.NOT_EVALUATED].count:
            problems.append(f"{unknown:,} not evaluated")
        if objective:
            problems += _missed(tally, objective, distrust.get(name))
        if objective or problems:
            findings.append(Finding(name, problems))
    return findings


def on_traffic(
    tallies: Mapping[str, Tally],
    objectives: Mapping[str, float],
    distrust: Mapping[str, str | None],
) -> list[Finding]:
    """Traffic is a sample of what is to come, so its interval must clear the objective."""
    return [
        Finding(
            name,
            [*_missed(tallies[name], objective, distrust.get(name))]
            or [*_unproven(tallies[name], objective)],
        )
        for name, objective in objectives.items()
    ]


def _missed(tally: Tally, objective: float, distrust: str | None) -> Iterator[str]:
    rate = tally.pass_rate()
    if not rate:
        yield "it was evaluated on no reply"
    elif rate.value < objective - 1e-12:
        failures, passes = tally[Outcome.FAIL].count, tally[Outcome.PASS].count
        counted = f"{failures:,} of {failures + passes:,} failed"
        yield f"{counted}, which misses its objective of {objective * 100:g}%"
    if distrust:
        yield f"its judge cannot gate: {distrust}"


def _unproven(tally: Tally, objective: float) -> Iterator[str]:
    passes, unknown = tally[Outcome.PASS].count, tally[Outcome.NOT_EVALUATED].count
    rate = tally.at_worst().pass_rate()
    assert rate
    seen = f"too little evidence: {passes:,} passed and {unknown:,} were not evaluated"
    if objective == 1:
        if unknown or passes < _ENOUGH_FOR_PERFECTION:
            yield f"{seen}, where {_ENOUGH_FOR_PERFECTION} must pass and none be unknown"
    elif rate.lower < objective:
        yield f"{seen}, so it may be as low as {rate.lower:.1%}"


def as_junit(findings: Iterable[Finding]) -> bytes:
    suite = ElementTree.Element("testsuite", name="judgewatch")
    for name, problems in findings:
        case = ElementTree.SubElement(suite, "testcase", classname="judgewatch", name=name)
        if problems:
            ElementTree.SubElement(case, "failure", message="; ".join(problems))
    suite.attrib |= {"tests": str(len(suite)), "failures": str(len(suite.findall("*/failure")))}
    ElementTree.indent(suite)
    xml: bytes = ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"
