"""What the manual's prose points to is there: pages, headings, files and commands."""

import os
import re
import shlex

import pytest

from tests.docs.not_run import COMMANDS, check_judgewatch, check_make, check_module, check_pip
from tests.docs.pages import PAGES, ROOT, prose_of

_CODE = re.compile(r"`([^`]+)`")
_SOURCE_PATH = re.compile(r"(?:sampler|scorers|tests|bench|deploy)/[\w./-]*")


def links_in(page):
    """Pairs of a path from the root, and an anchor."""
    text = _CODE.sub("code", prose_of(page))
    for target in re.findall(r"\]\((?!https?://)([^)\s]+)\)", text):
        path, _, anchor = target.partition("#")
        full = (ROOT / page).parent / path if path else ROOT / page
        yield os.path.relpath(full, ROOT), anchor


def anchors_in(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    assert [
        (path, anchor)
        for path, anchor in links_in(page)
        if not (ROOT / path).exists() or (anchor and anchor not in anchors_in(path))
    ] == []


@pytest.mark.parametrize("page", PAGES)
def test_the_files_and_commands_in_the_prose_exist(page):
    for code in _CODE.findall(prose_of(page)):
        if _SOURCE_PATH.fullmatch(code):
            assert (ROOT / code).exists(), code
        elif code.startswith("judgewatch "):
            check_judgewatch(shlex.split(code)[1:])
        elif code.startswith("make "):
            check_make(shlex.split(code))
        elif code.startswith("python -m "):
            check_module(shlex.split(code))
        elif code.startswith("pip install "):
            check_pip(shlex.split(code))


def test_the_readme_leads_to_every_page():
    assert PAGES.keys() - {path for path, _ in links_in("README.md")} == {"README.md"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_in_the_readme_and_has_a_section(command):
    assert re.search(rf"^\| `judgewatch {command}[ `]", PAGES["README.md"], re.MULTILINE)
    assert re.search(rf"^## (.* )?{command}[,\s]", PAGES["docs/commands.md"], re.MULTILINE)
