"""Takes the Markdown off a reply: judges favour bold text and headings over what is said."""

import re

# An unclosed fence runs to the end, as it does when rendered.
_CODE_BLOCK = re.compile(r"(^[ \t]*(?:```|~~~).*?(?:\n[ \t]*(?:```|~~~)[^\n]*|\Z))", re.M | re.S)
_RULE = re.compile(r"(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,}|={3,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*---)[|: \t-]+")
_HEADING = re.compile(r"^#{1,6}[ \t]+")
_BULLET = re.compile(r"^[*+•][ \t]+")
# Marks count only at the edges of words, so 2*3*4 and a**b stay. So does __init__.
_CODE_OR_EMPHASIS = re.compile(
    r"`[^`]+`"
    r"|(?<![\w*)\]/])(\*{1,3})(?![\s*./])((?:[^*]|\*[^*]+\*(?!\*)){1,500}?)(?<!\s)\1(?![\w*])"
    r"|(?<![^\s(])(_(?!_)|__(?=[^_]* ))(?!\s)([^_]+)(?<!\s)\3(?![\w@])"
)


def without_formatting(text: str) -> str:
    """Words, numbering, links, indentation and code stay as they are."""
    lines: list[str] = []
    for index, piece in enumerate(_CODE_BLOCK.split(text.replace("\r\n", "\n"))):
        lines += [piece] if index % 2 else filter(None, map(_plain_line, piece.split("\n")))
    return "\n".join(lines)


def _plain_line(line: str) -> str:
    words = line.strip()
    if not words or _RULE.fullmatch(words) or _TABLE_RULE.fullmatch(words):
        return ""
    # In code or YAML without a fence, indentation is meaning.
    indent = line[: len(line) - len(line.lstrip())]
    return indent + _without_emphasis(_BULLET.sub("- ", _HEADING.sub("", words)))


def _without_emphasis(text: str) -> str:
    def inside(match: re.Match[str]) -> str:
        emphasised = match[2] or match[4]
        return _without_emphasis(emphasised) if emphasised else match[0]

    return _CODE_OR_EMPHASIS.sub(inside, text)
