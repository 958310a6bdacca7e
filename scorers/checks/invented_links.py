"""Does the reply give a URL that appears in no source?"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.limits import joined, paced
from scorers.scanning import Pattern, Scan
from scorers.verdict import NO_TEXT, PASS, UNGROUNDED, Span, Verdict, failed

# Text in scripts without spaces may follow a link directly.
_IN_A_URL = r"""[^\s<>"`|*\[\]\x{2010}-\x{10ffff}]"""
_COMMON_ENDINGS = "com|org|net|io|co|ai|app|dev|gov|edu|info|shop|eu|uk|de|fr|es|it|nl|ca|au"
_BARE_HOST = rf"\b(?:[a-z0-9-]+\.)+(?:{_COMMON_ENDINGS})"
_LINK = Pattern(
    rf"(?i)(?:\bhttps?://|\bwww\.|{_BARE_HOST}/){_IN_A_URL}+",
    gate=rf"(?i)://|www\.|\.(?:{_COMMON_ENDINGS})/",
)
# A source may also name a site by its host alone, or a page by its path alone.
_PLACE = Pattern(
    rf"(?i){_LINK.regex}|\b(?:[a-z0-9-]+\.)+[a-z]{{2,}}\b(?:/{_IN_A_URL}*)?|/{_IN_A_URL}+"
)

_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)
_TRACKING = ("utm_", "ref=", "gclid=", "fbclid=")
_LONGEST_URL = 4000


class InventedLinks(Check):
    """Fails a reply that gives a URL that is in no source or earlier turn.

    Passes another scheme, `www`, fragment or tracking parameter; a known site's front page.

    Not applicable without context or tool results.
    """

    patterns = frozenset([_LINK])
    rests_on_sources = True

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if not reply.text:
            return NO_TEXT
        if not conversation.is_grounded:
            return UNGROUNDED
        if _LINK not in reply.present:
            return PASS
        # Tool results are JSON, where a slash, a line end or an ampersand may be escaped.
        sources = joined(conversation.everything_before_the_reply())
        sources = sources.replace("\\/", "/").replace("\\n", "\n").replace("\\u0026", "&")
        known = {_place(url) for url, _ in _urls(sources, _PLACE.spans(sources))}
        hosts, pages = {host for host, _, _ in known}, {(host, path) for host, path, _ in known}
        findings = []
        for url, span in _urls(reply.text, reply.spans(_LINK)):
            host, path, query = _place(url)
            if query:
                is_known = (host, path, query) in known or ("", path, query) in known
            else:
                is_known = not path or (host, path) in pages or ("", path) in pages
            if not (is_known and host in hosts):
                findings.append(("a link that is in no source", span))
        return failed(findings) if findings else PASS


def _urls(text: str, spans: list[Span]) -> Iterator[tuple[str, Span]]:
    """Without the sentence's punctuation, or the bracket that a Markdown link ends with."""
    for start, end in paced(spans, "links"):
        url = text[start : min(end, start + _LONGEST_URL)].rstrip(".,;:!?'\\")
        for _ in range(url.count(")") - url.count("(")):
            if not url.endswith(")"):
                break
            url = url[:-1].rstrip(".,;:!?'")
        yield url, (start, start + len(url))


def _place(url: str) -> tuple[str, str, str]:
    """Host, path and query, the same for every spelling."""
    url = _SCHEME.sub("", url.replace("&amp;", "&"), count=1)
    address, _, query = url.partition("#")[0].partition("?")
    host, _, path = address.partition("/")
    parameters = {unquote(p) for p in query.split("&") if p and not p.startswith(_TRACKING)}
    return host.lower(), unquote(path).rstrip("/"), "&".join(map(repr, sorted(parameters)))
