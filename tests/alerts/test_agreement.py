"""PromQL, the product's Python and the simulations' model of the rules compute the same."""

import numpy as np
import pytest

from bench.detection import alerts
from bench.detection.monitor import Monitor
from bench.detection.world import Incident, World
from sampler.config.alerts import Drop
from sampler.evidence import WINDOW_MINUTES, evidence
from sampler.evidence.baseline import LAG_MINUTES, allowed_by_baseline
from scorers.rates import Sums
from tests.alerts.test_collapsed import SETTINGS
from tests.services.promtool import Scenario

ALLOWED = 0.05


def simulated(seed, incident, minutes):
    """The verdicts that the real sampler draws in one slice, by minute."""
    world = World(step_seconds=60, failures_per_chat=2, incident=incident)
    history = Monitor(world).run(world, (minutes + 1) * 60, np.random.default_rng(seed))
    return history[:, 0, incident.slice]


def is_close(expression, value):
    error = f"sum(abs(({expression} or on () vector(0)) - {value:.15f}))"
    return f"{error} < bool {1e-5 * (1 + value):.9f}"


def summed(history, start, end):
    failures, passes, _ = history[max(0, start) : end].sum(axis=0).tolist()
    return Sums(*failures), Sums(*passes)


@pytest.mark.parametrize(("seed", "rate"), [(0, 0.15), (1, 0.4), (2, 1.0)])
def test_promql_and_python_compute_the_same_evidence_and_baseline(promtool, seed, rate):
    history = simulated(seed, Incident(2, rate, 50 * 60), 70)
    s = Scenario(70, dict(SETTINGS))
    s.history("hallucination", "v2", history)
    values = []
    for minute in range(2, 70, 3):
        for length in WINDOW_MINUTES:
            values.append(evidence(*summed(history, minute + 1 - length, minute + 1), ALLOWED))
            recorded = (
                f'judgewatch:test:evidence{{scope="slice",against="objective",window="{length}m"}}'
            )
            s.expect(minute, is_close(recorded, values[-1]), [({}, 1)])
    for minute in (25, 35, 45):
        limit = allowed_by_baseline(*summed(history, 0, minute + 1 - LAG_MINUTES), Drop())
        recorded = 'judgewatch:baseline:allowed{scope="slice",reading="judged"}'
        s.expect(minute, is_close(recorded, limit), [({}, 1)])
    assert len(set(values)) > 20
    s.run(promtool)


@pytest.mark.parametrize(("seed", "rate"), [(0, 0.11), (1, 0.15), (2, 0.6)])
def test_the_simulations_alerts_begin_and_end_when_the_rules_do(promtool, seed, rate):
    incident = Incident(1, rate, 20 * 60, 70 * 60)
    history = np.concatenate(
        [simulated(seed, incident, 99), simulated(seed + 9, incident._replace(start=0), 99)]
    )
    episodes = alerts.episodes(history, 60, ALLOWED)
    assert len(episodes) >= 2
    s = Scenario(199, dict(SETTINGS))
    s.history("hallucination", "v2", history)
    for minute in range(199):
        fires = any(start <= minute < (end or 199) for start, end in episodes)
        s.firing(minute, "CriterionCollapsed", *[{}] * fires, scope="slice")
    s.run(promtool)
