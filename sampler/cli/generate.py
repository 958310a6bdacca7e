"""`judgewatch generate`"""

from collections.abc import Mapping
from pathlib import Path

from sampler import config as configuration
from sampler.alerts.files import MARK, files_for
from sampler.errors import CannotRunError


def generate_files(folder: Path, config_file: Path | None, options: Mapping[str, object]) -> None:
    config = configuration.load(config_file, options)
    files = {folder / name: text for name, text in files_for(config).items()}
    for path in files:
        if path.exists() and MARK.encode() not in path.read_bytes():
            raise CannotRunError(f"{path} is not one of ours; move it, or name another folder")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
        print(path)
