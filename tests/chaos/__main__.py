"""Does faults to three replicas, and checks the store against what was produced. Run it as root."""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import closing

from tests.chaos.run import run
from tests.chaos.world import World

parser = argparse.ArgumentParser(prog="make chaos", description=__doc__)
parser.add_argument("--records", type=int, default=200_000)
parser.add_argument("--faults", type=int, default=102)
parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
options = parser.parse_args()

folder, started = tempfile.mkdtemp(prefix="judgewatch-chaos-"), time.monotonic()
print(f"Seed {options.seed}. The logs stay in {folder} if it fails.", flush=True)
with closing(World(folder)) as world:
    result = run(
        world,
        **vars(options),
        on_fault=lambda name, seconds: print(f"{name}: {seconds:.0f} s", file=sys.stderr),
    )
print(f"{'Fault':30}{'Times':>6}{'Median recovery':>17}{'Slowest':>9}")
for name, times in sorted(result.recovery_seconds.items()):
    print(f"{name:30}{len(times):6}{statistics.median(times):15.0f} s{max(times):7.0f} s")
print(
    f"In {(time.monotonic() - started) / 60:.0f} minutes: {result.produced:,} produced,"
    f" {result.stored:,} stored, {result.deleted_by_retention:,} deleted unread."
    f" Sampled: {dict(result.outcomes)}"
)
if result.problems:
    sys.exit("\n".join(result.problems))
print("None lost, none counted twice, and each sampled one has one outcome.")
shutil.rmtree(folder)
