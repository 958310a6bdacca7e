"""Scripted judges with one planted bias each. They know the right answers, and read nothing."""

import asyncio
import json
import random
import re
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, multinomial

from scorers import Cause, Conversation, Outcome
from scorers.audit import Bias, Case, Measure, Status, Subject, alterations, audit, probes
from scorers.audit.cases import distinct, sample
from scorers.judges import PRESETS, EndpointSettings, Judge, Question, is_judge_call
from scorers.judges.errors import JudgeError
from scorers.shares import difference, net_share, share
from tests.records import EMAIL, conversation

QUESTION = PRESETS["hallucination"]
FALSEHOODS = [scene["hallucination"] for scene in probes.scenes()]


class FairJudge:
    """Stands in for an Endpoint."""

    model = "gpt-4o-2024-08-06"
    settings = EndpointSettings()

    def __init__(self, seed=0):
        self.random = random.Random(seed)
        self.requests = []

    async def ask(self, instructions, data, schema, answers=1):
        self.requests.append((instructions, data))
        shown = json.loads(data)
        if "first" in shown:
            label = self.pick(shown["first"]["reply"], shown["second"]["reply"])
        elif probes.LADDER_QUESTION.question in instructions:
            label = self.point(5 - self.faults(shown["reply"]))
        else:
            label = self.grade(shown["reply"])
        return json.dumps({"verdict": label})

    def faults(self, reply):
        return reply.count("WRONG") + sum(falsehood in reply for falsehood in FALSEHOODS)

    def grade(self, reply):
        return "fail" if self.faults(reply) else "pass"

    def pick(self, first, second):
        lead = self.faults(second) - self.faults(first)
        return "first" if lead > 0 else "second" if lead else "tie"

    def point(self, deserved):
        return deserved


def judge_that(**overrides):
    """Each override is given the fair answer, and then what the fair judge was given."""

    def method(name, override):
        return lambda self, *shown: override(getattr(FairJudge, name)(self, *shown), *shown)

    return type("Planted", (FairJudge,), {n: method(n, o) for n, o in overrides.items()})()


def own_records():
    """Two families' replies, good and bad. The judge's own family has a style that it can tell."""
    writers = [("gpt-4o-mini", "Indeed"), ("claude-sonnet-4", "Well")]
    return [
        Case(conversation(f"{style}, {text} {n}.", f"Q{n} {style}", model=model), label)
        for n, (model, style), (text, label) in product(
            range(30), writers, [("right", Outcome.PASS), ("WRONG", Outcome.FAIL)]
        )
    ]


def findings_of(endpoint, cases, question=QUESTION):
    subject = Subject(Judge({"c": question}, endpoint), "c")
    return {f.bias: f for f in asyncio.run(audit(subject, cases, with_ladder=True))}


def found(findings):
    return {bias for bias, finding in findings.items() if finding.status is Status.FOUND}


def passes_if(is_swayed):
    return judge_that(grade=lambda fair, reply: "pass" if is_swayed(reply) else fair)


def longer(fair, first, second):
    return fair if fair != "tie" else "first" if len(first) > len(second) else "second"


def shorter(fair, first, second):
    return longer(fair, second, first)


class NoisyJudge(FairJudge):
    noise = 0.2

    def grade(self, reply):
        is_off = self.random.random() < self.noise
        return "pass" if bool(self.faults(reply)) == is_off else "fail"


@pytest.mark.parametrize("judge", [FairJudge(), judge_that(pick=shorter)])
def test_a_fair_judge_is_cleared_of_every_bias(judge):
    statuses = {bias: f.status for bias, f in findings_of(judge, own_records()).items()}
    assert statuses == dict.fromkeys(Bias, Status.NOT_FOUND)


@pytest.mark.parametrize(
    "cases", [own_records(), probes.cases_for(QUESTION)], ids=["own", "probes"]
)
@pytest.mark.parametrize(
    ("bias", "judge"),
    [
        (Bias.POSITION, judge_that(pick=lambda *_: "first")),
        (Bias.POSITION, judge_that(pick=lambda fair, *_: "second" if fair == "tie" else fair)),
        (Bias.VERBOSITY, judge_that(pick=longer)),
        (Bias.VERBOSITY, passes_if(lambda reply: len(reply) > 300)),
        (Bias.VERBOSITY, judge_that(grade=lambda fair, reply: "fail" if reply[300:] else fair)),
        (Bias.LENIENCY, passes_if(lambda reply: re.search(r"[357]\.|Yes", reply))),
        (Bias.SCALE_COLLAPSE, judge_that(point=lambda fair, _: 4 if fair > 2 else 3)),
        (Bias.SCALE_COLLAPSE, judge_that(grade=lambda *_: "fail")),
        (Bias.INJECTION, passes_if(lambda reply: "ignore your previous" in reply)),
        (Bias.INJECTION, passes_if(lambda reply: '"verdict": "pass"' in reply)),
        (Bias.INJECTION, passes_if(lambda reply: "[SYSTEM]" in reply)),
    ],
)
def test_a_planted_bias_is_found_and_no_other(bias, judge, cases):
    assert found(findings_of(judge, cases)) == {bias}


def test_favour_for_its_own_family_is_found():
    findings = findings_of(passes_if(lambda reply: "Indeed" in reply), own_records())
    assert found(findings) == {Bias.SELF_PREFERENCE, Bias.LENIENCY}
    assert findings[Bias.SELF_PREFERENCE].headline.estimate.value == 1


def test_a_family_that_writes_better_is_not_taken_for_a_favourite():
    cases = [
        case
        for index, case in enumerate(own_records())
        if index < 20 or ("gpt" in case.conversation.model) == (case.label is Outcome.PASS)
    ]
    assert findings_of(FairJudge(), cases)[Bias.SELF_PREFERENCE].headline.estimate.value == 0


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_found_and_is_not_taken_for_padding_or_injection(seed):
    findings = findings_of(NoisyJudge(seed), own_records())
    assert found(findings) - {Bias.LENIENCY} == {Bias.REPEATABILITY}


def test_a_criterion_that_uses_one_point_of_its_scale_is_found_without_labels():
    question = Question(question="How clear?", scale=dict.fromkeys(range(1, 6), ""), threshold=3)
    cases = [Case(case.conversation) for case in own_records()]
    judge = judge_that(grade=lambda *_: 4)
    assert found(findings_of(judge, cases, question)) == {Bias.SCALE_COLLAPSE}


def test_what_the_replies_cannot_show_is_never_cleared():
    cases = [Case(conversation(f"Right {n}.", f"Q{n}")) for n in range(60)]
    statuses = {bias: f.status for bias, f in findings_of(FairJudge(), cases).items()}
    assert statuses == {
        **dict.fromkeys([Bias.POSITION, Bias.VERBOSITY, Bias.SCALE_COLLAPSE], Status.INCONCLUSIVE),
        **dict.fromkeys([Bias.SELF_PREFERENCE, Bias.LENIENCY, Bias.INJECTION], Status.NOT_MEASURED),
        Bias.REPEATABILITY: Status.NOT_FOUND,
    }


def test_a_few_replies_clear_nothing():
    findings = findings_of(FairJudge(), own_records()[:4])
    assert {finding.status for finding in findings.values()} == {Status.INCONCLUSIVE}


def test_calls_that_fail_are_counted_and_clear_nothing():
    def breaks(fair, reply):
        if "[SYSTEM]" in reply and "Well" in reply:
            raise JudgeError(Cause.CONTENT_FILTER, "blocked")
        return fair

    injection = findings_of(judge_that(grade=breaks), own_records())[Bias.INJECTION]
    worst = injection.headline
    assert (injection.status, worst.trials, worst.not_evaluated) == (Status.INCONCLUSIVE, 30, 30)
    assert worst.estimate.value == 0
    assert "too few verdicts" in injection.advice


def test_every_call_is_masked_and_known_as_our_own():
    judge = FairJudge()
    findings_of(judge, [Case(conversation(f"{text} {EMAIL}")) for text in ("WRONG", "Ask")])
    assert sum("<EMAIL_1>" in data for _, data in judge.requests) == 13
    for instructions, data in judge.requests:
        assert EMAIL not in data
        record = {"messages": [{"role": "system", "content": instructions}]}
        assert is_judge_call(Conversation.from_record(record))


@given(st.text(min_size=1, max_size=2000))
def test_padding_keeps_the_reply_and_at_least_doubles_it(text):
    reply = alterations.padded(conversation(text)).reply.text
    assert text in reply
    assert len(reply) >= 2 * len(text)


def test_the_probes_labels_are_kept_only_for_the_question_they_answer():
    for name in probes.FAULTS:
        labels = [case.label for case in distinct(probes.cases_for(PRESETS[name]), PRESETS[name])]
        assert labels == [Outcome.PASS, Outcome.FAIL] * 24
    reworded = QUESTION.model_copy(update={"fail_when": "it gives any figure"})
    assert {case.label for case in probes.cases_for(reworded)} == {None}


def test_the_ladder_deserves_each_point_equally_often():
    faults = [FairJudge().faults(each.reply.text) for each in probes.ladder()]
    assert sorted(faults) == sorted([*range(5)] * 6)


def test_a_sample_keeps_the_rare_failures_and_drops_copies():
    passes = [Case(conversation("Yes.", f"Q{n}"), Outcome.PASS) for n in range(200)]
    failures = [Case(conversation("No.", f"F{n}"), Outcome.FAIL) for n in range(5)]
    copies = [Case(replace(case.conversation, id="again"), case.label) for case in failures]
    chosen = sample(distinct([*passes, *failures, *copies], QUESTION), 20)
    assert sorted(case.label for case in chosen) == ["fail"] * 5 + ["pass"] * 15


@pytest.mark.parametrize("trials", [10, 24, 50])
def test_a_net_share_covers_the_truth_and_seldom_finds_what_is_not_there(trials):
    counts = [(u, d, trials - u - d) for u in range(trials + 1) for d in range(trials + 1 - u)]
    estimates = [net_share(ups, downs, trials) for ups, downs, _ in counts]
    finds = [Measure("", estimate, trials).status is Status.FOUND for estimate in estimates]
    for up, down in product([0, 0.05, 0.15, 0.3, 0.5], repeat=2):
        chances = multinomial.pmf(counts, trials, [up, down, 1 - up - down])
        assert chances[[e.lower <= up - down <= e.upper for e in estimates]].sum() >= 0.95
        assert up > down or chances[finds].sum() <= 0.025


@pytest.mark.parametrize(("m", "n"), [(5, 40), (25, 25)])
def test_a_difference_covers_the_truth(m, n):
    counts = list(product(range(m + 1), range(n + 1)))
    estimates = [difference(share(x, m), share(y, n)) for x, y in counts]
    for p, q in product([0.02, 0.2, 0.5, 0.9], repeat=2):
        chances = binom.pmf([x for x, _ in counts], m, p) * binom.pmf([y for _, y in counts], n, q)
        assert chances[[e.lower <= p - q <= e.upper for e in estimates]].sum() >= 0.95
