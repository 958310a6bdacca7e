"""The programs that check deployments: from the PATH, or else from conda-forge into .cache."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

from tests.conftest import lacking
from tests.services.broker import CACHE

ROOT = Path(__file__).parents[2]
_PACKAGES = {
    "helm": "kubernetes-helm=4.2",
    "docker-compose": "docker-compose=5",
    "bwrap": "bubblewrap",
}


@cache
def program(name):
    prefix = CACHE.resolve() / f"conda-{name}"
    if found := shutil.which(name) or shutil.which(name, path=prefix / "bin"):
        return found
    if not shutil.which("micromamba"):
        lacking(f"{name}, or micromamba to install it")
    source = ["--override-channels", "-c", "conda-forge", _PACKAGES[name]]
    subprocess.run(["micromamba", "create", "-y", "-q", "-p", prefix, *source], check=True)
    return str(prefix / "bin" / name)


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=900, **options
    )


def output(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
