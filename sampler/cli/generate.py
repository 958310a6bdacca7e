"""`judgewatch generate`"""

from collections.abc import Mapping
from pathlib import Path

from sampler import config as configuration
from sampler.errors import CannotRunError


def generate_files(folder: Path, config_file: Path | None, options: Mapping[str, object]) -> None:
    configuration.load(config_file, options)
    raise CannotRunError(f"nothing can be written to {folder} yet")
