"""The manual's pages, and their fenced blocks."""

import re
import shlex
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
CONTRIBUTING = "CONTRIBUTING.md"
PAGES = {
    str(path.relative_to(ROOT)): path.read_text()
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
FENCED = re.compile(r"^ *(`{3,}|~{3,}) *(\S*)[^\n]*\n(.*?)^ *\1$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def file_name(self):
        """Where its first line is a comment that names one."""
        named = re.match(r"# ([\w/]+\.\w+)\n", self.text)
        return named and named[1]

    def write_into(self, folder):
        (folder / self.file_name).write_text(self.text)

    @property
    def commands(self):
        command = ""
        for line in self.text.splitlines(keepends=True):
            command += line
            try:
                words = shlex.split(command, comments=True)
            except ValueError:  # inside quotes
                continue
            if not line.endswith(("\\\n", "|\n")):
                yield from [command] * bool(words)
                command = ""
        assert not command, f"{self} ends inside a command"


BLOCKS = [
    Block(page, text.count("\n", 0, match.start()) + 1, match[2], dedent(match[3]))
    for page, text in PAGES.items()
    for match in FENCED.finditer(text)
]


def blocks_of(page, language):
    return [block for block in BLOCKS if (block.page, block.language) == (page, language)]


def examples_in(language):
    """CONTRIBUTING's build on each other, and have a test of their own."""
    return [b for b in BLOCKS if b.language == language and b.page != CONTRIBUTING]


def prose_of(page):
    return FENCED.sub("", PAGES[page])
