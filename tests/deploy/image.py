"""Follows the Dockerfile with no Docker engine: each stage is a folder that bubblewrap makes `/`.

This machine's Python, /usr and /etc stand in for the base image.
"""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from string import Template

from tests.deploy.tools import ROOT, output, program

_BASE = ["/usr", "/bin", "/lib", "/lib64", "/etc", sys.base_prefix]


def instructions():
    lines = (ROOT / "Dockerfile").read_text().replace("\\\n", " ").splitlines()
    return [line.split(maxsplit=1) for line in lines if line and not line.startswith("#")]


class Stage:
    def __init__(self, root):
        self.root = root
        # Bubblewrap would make the folders above it for root alone.
        (root / sys.base_prefix.lstrip("/")).mkdir(parents=True)
        self.environment = {"PATH": f"{sys.base_prefix}/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.workdir, self.user, self.volume = "/", None, None
        self.entrypoint, self.cmd, self.health_check = [], [], []

    def path(self, inside):
        return self.root / Path(self.workdir, inside).relative_to("/")

    def _sandbox(self, environment):
        command = [program("bwrap"), "--bind", self.root, "/", "--dev", "/dev"]
        command += ["--ro-bind", "/proc", "/proc", "--chdir", self.workdir, "--clearenv"]
        for folder in _BASE:
            command += ["--ro-bind-try", folder, folder]
        for name, value in (self.environment | environment).items():
            command += ["--setenv", name, value]
        return command

    def build(self, script):
        """With this machine's way to its package index."""
        index = {k: v for k, v in os.environ.items() if k.upper().startswith(("PIP_", "HTTP"))}
        files = [part for v in index.values() if v[:1] == "/" for part in ("--ro-bind-try", v, v)]
        output(*self._sandbox(index), "--tmpfs", "/tmp", *files, "sh", "-c", script)

    def new_volume(self, folder):
        """Owned as the image's own folder is, as an engine would make it."""
        model = self.path(self.volume).stat()
        folder.mkdir(model.st_mode)
        os.chown(folder, model.st_uid, model.st_gid)
        return folder

    def container(self, command, mounts, environment=None):
        """The command that runs `command` as the image's user. Only the volume is writable."""
        sandbox = self._sandbox(environment or {})
        if any(target.startswith("/etc/") for target in mounts):
            sandbox += ["--tmpfs", "/etc"]  # this machine's has no place to mount them
        for target, source in mounts.items():
            sandbox += ["--dir", Path(target).parent]
            sandbox += ["--bind" if target == self.volume else "--ro-bind", source, target]
        user, group = self.user.split(":")
        unprivileged = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"]
        return [*sandbox, "--remount-ro", "/", *unprivileged, *command]


def build(folder):
    """Returns the last stage. An instruction that is not understood is an error."""
    stages, context = {}, _context(folder / "context")
    for word, rest in instructions():
        match word:
            case "FROM":
                stage = stages[rest.partition(" AS ")[2]] = Stage(folder / f"stage-{len(stages)}")
            case "WORKDIR":
                stage.workdir = rest
                stage.path(".").mkdir(parents=True, exist_ok=True)
            case "COPY":
                *sources, target = rest.split()
                if sources[0].startswith("--from="):
                    find = stages[sources.pop(0).removeprefix("--from=")].path
                else:
                    find = context.joinpath
                for source in sources:
                    _copy(find(source), stage.path(target))
            case "RUN":
                stage.build(rest)
            case "ENV":
                pairs = shlex.split(Template(rest).substitute(stage.environment))
                stage.environment |= dict(pair.split("=", 1) for pair in pairs)
            case "USER" | "VOLUME":
                setattr(stage, word.lower(), rest)
            case "ENTRYPOINT" | "CMD":
                setattr(stage, word.lower(), json.loads(rest))
            case "HEALTHCHECK":
                stage.health_check = json.loads(rest.partition(" CMD ")[2])
            case _:
                assert word == "EXPOSE"
    return stage


def _context(folder):
    """What .dockerignore lets through."""
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    folder.mkdir()
    for name in [rule[1:] for rule in rules if rule.startswith("!")]:
        _copy(ROOT / name, folder / name)
    return folder


def _copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)
