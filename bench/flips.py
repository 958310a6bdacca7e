"""How often recorded judges change their pick when two replies swap places.

DATA holds pairwise.jsonl: rows with `source`, `messages`, `a`, `b` and `recorded_judges`.
"""

import argparse
from pathlib import Path

from sampler import logs
from sampler.cli.inputs import InputFiles
from sampler.cli.trial_judges import with_interval
from sampler.trials import recorded
from sampler.trials.rows import Reader
from scorers.audit import audit_recorded
from scorers.judges.standings import Standings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    path = str(parser.parse_args().data / "pairwise.jsonl")
    logs.configure(as_json=False)
    rows = Reader().rows(InputFiles([path]), path)
    sources = {"all": rows}
    for row in rows:
        sources.setdefault(row.raw["source"], []).append(row)
    print("| Judge | Source | Pairs | Flips | Lean to the first shown |\n|---|---|--:|---|---|")
    for judge in recorded.judges(rows):
        for source, own in sources.items():
            comparisons = recorded.comparisons(own, judge)
            flips = with_interval(Standings(comparisons).flip_rate)
            lean = with_interval(audit_recorded(comparisons)[0].headline.estimate)
            print(f"| {judge} | {source} | {len(own)} | {flips} | {lean} |")


if __name__ == "__main__":
    main()
