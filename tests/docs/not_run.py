"""The commands that the tests cannot run as written, why not, and what is checked instead."""

import re
import shlex
import subprocess
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from typer.main import get_command

from sampler.cli import app
from tests.deploy.tools import program
from tests.docs.pages import ROOT

COMMANDS = get_command(app).commands


def _options_in(words):
    return {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)}


def check_judgewatch(words):
    """The command exists, and has these options."""
    name, *rest = words
    if name in ("COMMAND", "--help", "--version"):
        return
    assert name in COMMANDS
    known = {option for parameter in COMMANDS[name].params for option in parameter.opts}
    assert _options_in(rest) <= known


def check_module(words, _=None):
    """The module exists, and its source has these options."""
    name, *rest = words[words.index("-m") + 1 :]
    path = ROOT / name.replace(".", "/")
    source = (path / "__main__.py" if path.is_dir() else path.with_suffix(".py")).read_text()
    assert [option for option in _options_in(rest) if f'"{option}"' not in source] == []


def check_make(words, _=None):
    """The target exists, and so do the modules and tests that it would run."""
    # A target that needs the labelled data says so even in a dry run.
    command = ["make", "--dry-run", "DATA=data", *words[1:]]
    recipe = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert recipe.returncode == 0, recipe.stderr
    for line in recipe.stdout.replace("\\\n", "").splitlines():
        step = shlex.split(line)
        if re.search(r" -m (?:bench|tests)\.", line):
            check_module(step)
        elif step[0].endswith("/judgewatch"):
            check_judgewatch(step[1:])
        elif step[0].endswith("/pytest"):
            assert all((ROOT / word).exists() for word in step if word.startswith("tests/"))


def check_pip(words, _=None):
    """The extras exist."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert set(re.findall(r"\w+", words[-1].partition("[")[2])) <= extras.keys()


def _check_container(words, _):
    """The files that it names exist, and so does the judgewatch command in it."""
    assert all((ROOT / word).exists() for word in words if word.startswith("deploy/compose"))
    if "--" in words:
        check_judgewatch(words[words.index("--") + 2 :])
    elif words[1] == "run":
        image = next(word for word in words if re.fullmatch(r"judgewatch:[\d.]+", word))
        check_judgewatch(words[words.index(image) + 1 :])


def _check_helm(words, folder):
    """The chart renders with these very values."""
    (Path(folder) / "deploy").symlink_to(ROOT / "deploy")
    values = [word for word in words[2:] if word != "--install"]
    rendered = subprocess.run(
        [program("helm"), "template", *values], cwd=folder, capture_output=True, text=True
    )
    assert rendered.returncode == 0, rendered.stderr


class NotRun(NamedTuple):
    reason: str
    check: Callable


NOT_RUN = {
    "docker": NotRun("needs a container engine; see tests/deploy", _check_container),
    "kubectl": NotRun("needs a cluster", _check_container),
    "helm": NotRun("needs a cluster", _check_helm),
    "pip": NotRun("would change the tests' own environment", check_pip),
    "make": NotRun("installs into that environment, and most targets take minutes", check_make),
    "python": NotRun("is a benchmark, which takes minutes or needs data", check_module),
}
