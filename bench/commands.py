"""How soon the commands answer, and whether `score` grows with its file. Linux only."""

import argparse
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from bench.rag_records import rag_values
from bench.usage import peak_megabytes
from tests.services.monitor import JUDGEWATCH, environment, judgewatch

RECORDS_IN_A_BLOCK = 10_000
AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": ""}  # an install has its bytecode


def median_seconds(arguments, folder, runs):
    times = []
    for _ in range(runs + 1):
        started = time.perf_counter()
        judgewatch(*arguments, cwd=folder, env=AS_INSTALLED).check_returncode()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])  # the first may have had to compile


def write_records(path, megabytes, seed):
    """One block over and over, with new ids, sessions and texts each time. Returns the count."""
    block, written = list(rag_values(RECORDS_IN_A_BLOCK, seed, 0.01)), 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            turn, place = divmod(written, len(block))
            word = bytes(ord("a") + int(digit) for digit in str(turn))
            value = block[place].replace(b'id":"c-', b'id":"c%b-' % word)
            value = value.replace(b'id":"s-', b'id":"s%b-' % word)
            file.write(value.replace(b'"content":"', b'"content":"%b: ' % word) + b"\n")
            written += 1
    return written


def score(path):
    """Wall seconds and peak MB, with every verdict written out."""
    command = [JUDGEWATCH, "score", path, "--out", "-"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(
        command, cwd=path.parent, env=environment(AS_INSTALLED), **quiet
    ) as process:
        while process.poll() is None:
            with suppress(TypeError):  # it has just ended, and has no memory to report
                peak = peak_megabytes(process.pid)
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - started, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="of the large file")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    options = parser.parse_args()
    print(f"Seed {options.seed}; the first two are medians of {options.runs} runs")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.jsonl")
        path.write_bytes(next(rag_values(1, options.seed, 0)))
        for name, arguments, target in [
            ("--help", ["--help"], 0.3),
            ("score, one record", ["score", path], 1),
        ]:
            seconds = median_seconds(arguments, folder, options.runs)
            print(f"{name}: {seconds:.2f} s. Target: {target} s")
        peaks = []
        for megabytes in (options.megabytes / 10, options.megabytes):
            records = write_records(path, megabytes, options.seed)
            seconds, peak = score(path)
            peaks.append(peak)
            print(f"score, {megabytes:,g} MB, {records:,} records: {seconds:.1f} s, {peak:.0f} MB")
        print(f"Ten times the file: {peaks[1] / peaks[0]:.2f}x the memory. Target: constant")


if __name__ == "__main__":
    main()
