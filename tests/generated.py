"""The committed rules and dashboards, and the docs' references. Run it to write them."""

from pathlib import Path

from sampler.alerts.files import files_for
from sampler.config import Config
from tests.docs.references import filled_in

ROOT = Path(__file__).parents[1]
_HOMES = {"grafana": ROOT, "runbook.md": ROOT / "docs"}


def committed_files():
    pages = {path: filled_in(path.read_text()) for path in (ROOT / "docs").glob("*.md")}
    return pages | {
        _HOMES.get(name.partition("/")[0], ROOT / "deploy") / name: text
        for name, text in files_for(Config()).items()
    }


if __name__ == "__main__":
    for path, text in committed_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
