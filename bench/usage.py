"""What a running process has used so far. Linux only."""

import re
from pathlib import Path

import psutil


def cpu_seconds(pid):
    return sum(psutil.Process(pid).cpu_times()[:2])


def peak_megabytes(pid):
    """From /proc, since getrusage would include what the parent held when it forked."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
