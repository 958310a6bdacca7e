"""Installs the programs that the tests need, or names the command that would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

DEBIAN_PACKAGES = {
    "java": "default-jre-headless",
    "mvn": "maven",
    "prometheus": "prometheus",
    "promtool": "prometheus",
    "prometheus-alertmanager": "prometheus-alertmanager",
    "amtool": "prometheus-alertmanager",
    "chromium": "chromium",
    "go": "golang-go",
    "git": "git",
    "curl": "curl",
    "initdb": "postgresql",
}


def find(program):
    """Debian keeps PostgreSQL's server programs off the path."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return shutil.which(program) or shutil.which(program, path=os.pathsep.join(map(str, versions)))


def install_command(programs):
    """None if they are all there."""
    packages = sorted({DEBIAN_PACKAGES[name] for name in programs if not find(name)})
    return ["apt-get", "install", "-y", "--no-install-recommends", *packages] if packages else None


def main(programs):
    command = install_command(programs)
    if not command:
        return
    if os.geteuid() == 0 and shutil.which("apt-get"):
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update"], check=True)
        subprocess.run(command, check=True, env=environment)
    else:
        print(f"Some programs are missing. To install them: sudo {' '.join(command)}")


if __name__ == "__main__":
    main(sys.argv[1:])
