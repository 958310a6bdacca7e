"""How `score --gate` and `status --gate` end."""

from pathlib import Path

from rich.console import Console

from sampler.calibration import gates
from sampler.errors import CannotRunError

NOTHING_TO_GATE = CannotRunError("--gate: no criterion has an objective; give one in the config")


def conclude(findings: list[gates.Finding], out: Console, junit: Path | None) -> int:
    """Returns the exit status."""
    if junit:
        junit.write_bytes(gates.as_junit(findings))
    failed = [finding for finding in findings if finding.problems]
    out.print(
        "\nGate: FAILED" if failed else "\nGate: passed", style="bold red" if failed else "bold"
    )
    for name, problems in failed:
        out.print(f"{name}: {'; '.join(problems)}", soft_wrap=True)
    return 1 if failed else 0
