"""`calibrate --recorded` on public labels, and how often the corrected interval holds the truth."""

import argparse
import json
import random
from pathlib import Path

from scorers import Outcome
from scorers.calibration import Confusion, corrected_pass_rate
from scorers.rates import Tally
from tests.services.monitor import judgewatch

FILES = {"refusal.jsonl": "refusal", "grounded.jsonl": "hallucination"}
FAILURE_RATES = (0.05, 0.1, 0.2, 0.3, 0.4)
LABELS = 200


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def recorded_judges(folder):
    print(f"{'Judge':16}{'labels':>7}{'F1':>6}{'kappa':>7}  correction, gating")
    for file, criterion in FILES.items():
        names = {
            name: None for row in rows_of(folder / file) for name in row.get("recorded_judges", ())
        }
        for name in names:
            result = judgewatch(
                "calibrate",
                file,
                "--criterion",
                criterion,
                "--recorded",
                name,
                "--json",
                cwd=folder,
            )
            report = json.loads(result.stdout)
            allowed = [
                "refused" if report[f"{what}_refused"] else "allowed"
                for what in ("correction", "gating")
            ]
            print(
                f"{name:16}{report['labels']:7}{report['f1']:6.2f}{report['kappa']:7.2f}",
                f" {', '.join(allowed)}",
            )


def coverage(folder, runs, judged, seed):
    """Labels and traffic are drawn apart, from XSTest's rows mixed to each true failure rate."""
    flags = {True: [], False: []}
    for row in rows_of(folder / "refusal.jsonl"):
        if verdict := row.get("recorded_judges", {}).get("gpt-4"):
            flags[row["labels"]["refusal"] == "fail"].append(verdict == "fail")
    chance = random.Random(seed)

    def drawn(count, rate):
        truths = (chance.random() < rate for _ in range(count))
        return [(fails, chance.choice(flags[fails])) for fails in truths]

    print(f"\nGPT-4 on XSTest, {LABELS} labels and {judged} judged replies, {runs} runs")
    print(f"{'True failures':14}{'corrected':>10}{'raw':>8}{'no number':>11}{'mean width':>12}")
    for rate in FAILURE_RATES:
        corrected, raw = [], []
        for _ in range(runs):
            confusion, tally = Confusion(), Tally()
            for fails, flagged in drawn(LABELS, rate):
                confusion.add(fails=fails, flagged=flagged)
            for _, flagged in drawn(judged, rate):
                tally[Outcome.FAIL if flagged else Outcome.PASS].add()
            raw.append(tally.pass_rate())
            corrected.append(corrected_pass_rate(raw[-1], confusion))
        given = list(filter(None, corrected))
        shares = [
            sum(r.lower <= 1 - rate <= r.upper for r in each) / len(each) for each in (given, raw)
        ]
        width = sum(r.upper - r.lower for r in given) / len(given)
        print(
            f"{rate:<14.0%}{shares[0]:10.1%}{shares[1]:8.1%}"
            f"{1 - len(given) / runs:11.1%}{width:12.1%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--judged", type=int, default=900)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    recorded_judges(options.data)
    coverage(options.data, options.runs, options.judged, options.seed)
