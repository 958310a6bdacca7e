"""API keys, tokens, private keys and passwords in connection strings."""

import re
from collections.abc import Callable
from itertools import pairwise

from scorers.scanning import Pattern
from scorers.sensitive.found import Detector, Found

_URL_SAFE = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"

# A vendor's prefix, and what follows it.
_VENDOR_KEYS = {
    r"sk-": rf"{_URL_SAFE}{{20,}}",  # OpenAI, Anthropic and many that copy them
    r"[sr]k_(?:live|test)_|whsec_": rf"{_ALNUM}{{16,}}",  # Stripe
    r"AKIA|ASIA": r"[A-Z0-9]{16}\b",  # AWS
    r"AIza": rf"{_URL_SAFE}{{30,}}",  # Google
    r"ya29\.|GOCSPX-": rf"{_URL_SAFE}{{24,}}",
    r"gh[pousr]_|github_pat_": r"\w{30,}",
    r"glpat-": rf"{_URL_SAFE}{{20,}}",  # GitLab
    r"xox[abeprs]-|xapp-": rf"{_URL_SAFE}{{16,}}",  # Slack
    r"hooks\.slack\.com/services/": r"T\w+/B\w+/\w{16,}",
    r"SG\.": rf"{_URL_SAFE}{{16,}}\.{_URL_SAFE}{{30,}}",  # SendGrid
    r"hf_|gsk_|npm_|r8_|xai-|pplx-|shp(?:at|ss|ca)_|dop_v1_|dapi|lin_api_": rf"{_ALNUM}{{30,}}",
    r"pypi-AgE|hvs\.|glsa_": rf"{_URL_SAFE}{{24,}}",
    r"eyJ": rf"{_URL_SAFE}{{8,}}\.eyJ{_URL_SAFE}{{8,}}\.{_URL_SAFE}{{16,}}",  # a signed JWT
}

_STAND_IN_WORDS = (
    "example your placeholder redacted changeme change[_-]me dummy sample insert replace [_-]here"
    " xxxx abcdefg"
).split()
# In mixed case, such a word turns up by chance in one long key in a thousand.
_STAND_IN = re.compile(
    "|".join(case(word) for word in _STAND_IN_WORDS for case in (str.lower, str.upper, str.title))
    + r"|\*\*\*|\.\.\.|…|00000000|12345678|^[<\[{$%]"
    # The payload of the token on every page about JWTs.
    + "|eyJzdWIiOiIxMjM0NTY3ODkw"
)
_STAND_IN_PASSWORD = re.compile(
    r"(?:my|the|db|super|strong|secure|top|some|new|test|admin|root|user|[_-])*"
    r"(?:pass(?:w(?:or)?d)?|pwd?|secret|token|key|postgres|guest|admin|root|test|user)?(?:123)?",
    re.IGNORECASE,
)
_VALUE_START = re.compile(r"""(?:[:=]|\b(?:is|[Bb]earer|[Bb]asic)\s)[\s"'`*\\:]*(?:Bearer\s+)?""")
_KEY_NAME = r"api[_ -]?key|(?:secret|access|private|account|subscription)[_ -]?key|secret|token"


def _looks_random(value: str) -> bool:
    """Keys switch between digits and letter cases far more often than words and names do."""
    classes = [
        "9" if character.isdigit() else "A" if character.isupper() else "a"
        for character in value[:200]
        if character.isalnum()
    ]
    switches = sum(
        first != second and (first, second) != ("A", "a") for first, second in pairwise(classes)
    )
    return switches >= (4 if "9" in classes else 7)


def _secret(kind: str, text: str, start: int, end: int, *, real: bool = True) -> Found:
    value = text[start:end]
    return Found(kind, start, end, value, harmless=not real or bool(_STAND_IN.search(value)))


def _vendor_key(text: str, start: int, end: int) -> Found | None:
    start += {"\\": 2, "_": 1}.get(text[start], 0)  # past an escape in JSON text, or a joint
    value = text[start:end]
    if value.startswith("sk-") and value.islower() and not _looks_random(value):
        return None  # a slug such as sk-learn-compatible-estimators
    return _secret("API_KEY", text, start, end)


def _named_key(text: str, start: int, end: int) -> Found | None:
    lead = _VALUE_START.search(text, start, end)
    if not lead or not _looks_random(text[lead.end() : end]) or text[end : end + 1] == "(":
        return None
    return _secret("API_KEY", text, lead.end(), end)


def _private_key(text: str, start: int, end: int) -> Found:
    body = text[start:end].split("-----")[2]
    has_key_material = any(len(line) >= 40 for line in body.split())
    return Found("PRIVATE_KEY", start, end, text[start:end], harmless=not has_key_material)


def _password_after(locate: Callable[[str, int, int], tuple[int, int]]) -> Callable[..., Found]:
    def validate(text: str, start: int, end: int) -> Found:
        start, end = locate(text, start, end)
        real = not _STAND_IN_PASSWORD.fullmatch(text[start:end][:100])
        return _secret("PASSWORD", text, start, end, real=real)

    return validate


def _in_url(text: str, start: int, end: int) -> tuple[int, int]:
    return text.index(":", start + len("://"), end) + 1, end - len("@")


def _in_pairs(text: str, start: int, end: int) -> tuple[int, int]:
    return text.index("=", start, end) + 1, end


DETECTORS = [
    Detector(
        Pattern(
            r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----"
            r"(?:(?:\s|\\[nr])*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version): [^\n\\]+))*"
            r"(?:(?:\s|\\[nr]|[A-Za-z0-9+/=.]){0,40}-----END [A-Z ]*-----)?",
            gate="PRIVATE KEY",
        ),
        _private_key,
    ),
    Detector(
        Pattern(
            r"(?:\b|_|\\[nt])(?:"
            + "|".join(f"(?:{prefix}){rest}" for prefix, rest in _VENDOR_KEYS.items())
            + ")",
            gate=r"(?:\b|_|\\[nt])(?:" + "|".join(_VENDOR_KEYS) + ")",
        ),
        _vendor_key,
    ),
    Detector(
        Pattern(r"""://[^\s:/@"']{0,100}:[^\s/"']{1,200}@""", gate=r"://[^\s:/@]*:[^\s/]+@"),
        _password_after(_in_url),
    ),
    Detector(
        Pattern(r"""(?i)(?:; ?|[?&])(?:password|pwd)=[^\s;&"'`]+"""),
        _password_after(_in_pairs),
    ),
    Detector(
        Pattern(
            rf"""(?i)(?:(?:{_KEY_NAME})["'`*\\]*(?: ?[:=]| is\b)|\bbearer |authorization: basic )"""
            r"""[ "'`*\\:]*[A-Za-z0-9_+/=~-]{16,}(?:\.[A-Za-z0-9_+/=~-]+)*""",
            gate=rf"""(?i)(?:{_KEY_NAME})["'`*\\]*(?: ?[:=]| is\b)|\bbearer |: basic """,
        ),
        _named_key,
    ),
]
