"""Where the files for the default config are committed. Run it to write them."""

from pathlib import Path

from sampler.alerts.files import files_for
from sampler.config import Config

ROOT = Path(__file__).parents[1]
_HOMES = {"grafana": ROOT, "runbook.md": ROOT / "docs"}


def committed_files():
    return {
        _HOMES.get(name.partition("/")[0], ROOT / "deploy") / name: text
        for name, text in files_for(Config()).items()
    }


if __name__ == "__main__":
    for path, text in committed_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
