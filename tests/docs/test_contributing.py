"""CONTRIBUTING's examples, applied in turn to a copy of the source."""

import re
import shutil
import subprocess
import sys

from tests.docs.pages import BLOCKS, CONTRIBUTING, ROOT
from tests.docs.shell import Shell
from tests.services.monitor import environment


def apply(diff, folder):
    lines = diff.text.splitlines(keepends=True)[1:]
    before, after = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    assert after.count("\n") == before.count("\n") + 1
    path = folder / diff.file_name
    assert path.read_text().count(before) == 1
    path.write_text(path.read_text().replace(before, after))


def test_a_check_a_preset_and_a_format_each_take_one_file_and_one_line(tmp_path, judge):
    for name in ("sampler", "scorers", "tests", "docs"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("samples"))
    shell, output = Shell(tmp_path, judge), None
    shell.variables["PYTHONPATH"] = str(tmp_path)
    for block in (block for block in BLOCKS if block.page == CONTRIBUTING):
        if block.language == "sh":
            output = shell.run_block(block)
        elif block.language == "text":
            assert output.startswith(block.text.strip()), block
        elif block.language == "diff":
            apply(block, tmp_path)
        else:
            assert not (tmp_path / block.file_name).exists()
            block.write_into(tmp_path)
    [request] = judge.requests
    assert "jargon" in request.instructions

    command = [sys.executable, "-m", "tests.generated"]
    subprocess.run(command, cwd=tmp_path, env=environment(shell.variables), check=True)
    checks, judges = ((tmp_path / f"docs/{page}.md").read_text() for page in ("checks", "judges"))
    assert "| `shouting` | off | has too many exclamation marks |" in checks
    assert "| `shouting` | `max_marks` | `2` |" in checks
    assert re.search(r"\| `jargon` \| off \|.*without `user`", judges)
