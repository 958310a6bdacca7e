"""When an alert on a criterion begins and ends, and the figures that its page gives."""

from collections.abc import Iterator

from sampler import evidence
from sampler.alerts.promql import BEFORE, Recording, Series, record, window
from sampler.alerts.recording.strength import log_likelihood_ratio, reaches_back_past, spread

# A slice has gone if it has no verdict in the first window, after a few in the second.
_SILENCES = ((10, 15), (45, 120))
_FEW_VERDICTS = 5
# Alerts that begin this long after their criterion's first are part of the same incident. Sooner
# ones reach Alertmanager in time for the first page.
_FOLLOWS_SECONDS = (20, 3600)
_STILL_SUSPECT_ABOVE = 2
_INCIDENT = "deployment, criterion, reading, against"


def rules(s: Series) -> Iterator[Recording]:
    held, strength = f"{s('alert:since')} {BEFORE}", s("test:evidence")
    yield record("test:strongest", f"topk by ({s.test}) (1, {strength})")
    worst = f"({s('test:rate')} and {s('test:strongest')})"
    yield record("test:halfway", f"({spread(s, worst, s.test)}\n+ {s('test:allowed')}) / 2")
    # The rate is within the limit, and clearly nearer to it than to the incident's.
    rate = s("test:rate", window=window(*evidence.RECOVERY_MINUTES))
    yield record(
        "test:recovered",
        f"{log_likelihood_ratio(s, s('test:halfway'))} > {evidence.RECOVERED_ABOVE:g}\n"
        f"and {rate} <= {s('test:allowed')}\n"
        f"unless {reaches_back_past(s, held)}",
    )
    yield record(
        "alert:over",
        f"{held} unless on ({s.test}) {strength}\n"
        f"or {held} and on ({s.test}) {s('test:recovered')}"
        + "".join(f"\nor {held} and on ({s.cell}) {_silent(s, *pair)}" for pair in _SILENCES),
    )
    # Slices too small to show a recovery soon end with the incident's first alert, or each would
    # page in its turn. And while a failure is proven, what is unverified adds nothing. A new
    # judge starts its comparison with the baseline afresh.
    recent = s("test:evidence", window=window(5))
    proven, judge = f"{s('alert:since', reading='judged')} {BEFORE}", s("judge:current")
    yield record(
        "alert:resolved",
        f"""
        time() * group by ({s.test}) (
          {s("alert:over")}
          or {_followers(held)}
            unless on ({_INCIDENT}) ({held} unless {_followers(held)} unless {s("alert:over")})
            unless on ({s.test}) {recent} > {_STILL_SUSPECT_ABOVE}
          or label_replace({proven}, "reading", "worst", "", "")
          or {s("limit:allowed", against="baseline")}
            and on (deployment, criterion) ({judge} {BEFORE} unless {judge})
        )
        """,
    )
    yield record(
        "alert:since",
        f"""
        (min by ({s.test}) ({held})
          or time() * group by ({s.test}) ({strength} > {evidence.PAGE_ABOVE:g}))
        unless {s("alert:resolved")} == time()
        """,
    )
    yield from _facts(s)
    yield from _firing(s)


def _silent(s: Series, quiet_minutes: int, earlier_minutes: int) -> str:
    """If the whole criterion is silent, we are blind, which is no reason to resolve."""
    quiet = window(quiet_minutes)
    return (
        f"(\n  {s.summed(s.cell, 'count', window=window(earlier_minutes))} >= {_FEW_VERDICTS}\n"
        f"  unless on ({s.cell}) {s('window:sum', window=quiet)}\n"
        f"  and on (deployment, criterion) {s('window:sum', window=quiet, scope='overall')}\n)"
    )


def _followers(since: str) -> str:
    soonest, latest = _FOLLOWS_SECONDS
    first = f"on ({_INCIDENT}) group_left min by ({_INCIDENT}) ({since})"
    return f"({since} - {first} > {soonest} <= {latest})"


def _facts(s: Series) -> Iterator[Recording]:
    """Of the window with the most evidence."""
    since = s("alert:since")
    yield record(
        "alert:window",
        f"group by ({s.test}, window) ({s('test:strongest')}) and on ({s.test}) {since}",
    )

    def shown(expression: str, on: str) -> str:
        joined = f"{s('alert:window')} * on ({on}) group_left () {expression}"
        return f"(sum without (window) ({joined}) or 0 * {since})"

    def summed(sum_: str, outcomes: str) -> str:
        by = f"{s.cell}, window"
        return shown(s.summed(by, sum_, outcome=outcomes), by)

    troubled = "fail|not_evaluated"
    behind = f"{summed('delay', troubled)}\n/ clamp_min({summed('count', troubled)}, 1)"
    evaluated = f"clamp_min({summed('weight', 'pass|fail')}, 1)"
    minutes_behind = f"sum without (fact) ({s('alert:fact', fact='minutes_behind')})"
    facts = {
        "minutes": f"{shown(s('window:seconds'), 'deployment, window')} / 60",
        "failures": summed("count", "fail"),
        "verdicts": summed("count", "pass|fail"),
        "unknown": summed("count", "not_evaluated|overdue"),
        "percent": f"100 * {summed('weight', 'pass')}\n/ {evaluated}",
        "limit": f"100 * (1 - ({s('limit:allowed')} and {since} or 0 * {since}))",
        "minutes_behind": f"{behind} / 60",
        "event_time": f"time() - 60 * {minutes_behind}",
    }
    for fact, expression in facts.items():
        yield record("alert:fact", expression, fact=fact)


def _firing(s: Series) -> Iterator[Recording]:
    since, proven = s("alert:since"), s("alert:since", reading="judged")
    yield record(
        "alert:ranked",
        f"""
        group without () (
          label_replace({_followers(since)}, "follows", "true", "", "")
          or ignoring (follows) {since}
        )
        unless ignoring (follows) label_replace({proven}, "reading", "worst", "", "")
        """,
    )
    for severity, operator in [("warning", "and"), ("critical", "unless")]:
        warns = f"on (deployment, criterion, against) {s('limit:only_warns')}"
        yield record("alert:firing", f"{s('alert:ranked')} {operator} {warns}", severity=severity)
