"""Email and IP addresses."""

import ipaddress
import re

from scorers.scanning import Pattern
from scorers.sensitive.found import UNCONFIRMED, Detector, Found, is_inside_token, words_before

_ROLE = re.compile(
    r"(?:(?:customer|client|tech|technical|it|data|online|store|us|uk|eu)[._-]?)?"
    r"(?:abuse|accounts?|accounting|admin|admissions|billing|bookings?|care|careers|complaints"
    r"|compliance|contact[oa]?|customer(?:care|service|support)|do-?not-?reply|dpo|enquiries"
    r"|feedback|git|hello|help|helpdesk|hr|info|inquiries|jobs|kontakt|kundenservice|legal|mail"
    r"|marketing|media|newsletter|no-?reply|notifications?|office|orders?|partners|payments"
    r"|postmaster|press|privacy|refunds|reservations|returns|sales|security|services?|shop"
    r"|soporte|support|team|warranty|webmaster)"
    r"(?:[+._-](?:team|desk|[a-z]{2}))?"
)
_STAND_IN_NAME = re.compile(
    r"(?:your|my)[._-]?(?:e-?mail|name|user\w*|address)\w*|e-?mail|name|user(?:name)?|example"
    r"|someone|you|first(?:name)?[._]?last(?:name)?|recipient\w*|sender\w*"
)
# RFC 2606 reserves the first of these; manuals use the rest.
_EXAMPLE_DOMAIN = re.compile(
    r"(?:.*\.)?(?:example(?:\.[a-z]{2,3}){0,2}|test|invalid|localhost"
    r"|(?:your|my)-?(?:domain|company|site|website|business)\.[a-z]+|domain\.com)"
)
_LONGEST_NAME = 64
_NAME_START = re.compile(r"[^._%+'-]")
_FILE_ENDINGS = ("png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css")  # logo@2x.png


def _email(text: str, start: int, end: int) -> Found | None:
    # In the pattern, this bound would make RE2 fall back to a search that is 300 times as slow.
    at = text.index("@", start)
    if at - start > _LONGEST_NAME and (first := _NAME_START.search(text, at - _LONGEST_NAME, at)):
        start = first.start()
    if text[start - 1 : start] == "\\" and text[start] in "nrt":  # an escape inside JSON text
        start += 1
    address = text[start:end].lower()
    name, _, domain = address.rpartition("@")
    if not name or domain.rpartition(".")[2] in _FILE_ENDINGS:
        return None
    in_url = "://" in words_before(text, start, 80).rpartition(" ")[2] and text[start - 1] in ":/"
    harmless = in_url or any(
        (_ROLE.fullmatch(name), _STAND_IN_NAME.fullmatch(name), _EXAMPLE_DOMAIN.fullmatch(domain))
    )
    return Found("EMAIL", start, end, address, harmless)


_WELL_KNOWN = (
    "8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 208.67.222.222 208.67.220.220 1.2.3.4"
    " 2001:4860:4860::8888 2001:4860:4860::8844 2606:4700:4700::1111"
).split()
_NUMBERING_OR_NETWORK = re.compile(
    r"(?P<numbering>\b(?:v|ver|versions?|release|build|firmware|updated?|upgraded?|driver|patch"
    r"|section|clause|chapter|paragraph|oid)\b|==|§)"
    r"|(?P<network>\bip|_ip|addr|host|server|client|connect|log ?in|\bdns\b|\bssh\b|\bping\b|://)"
)


def _ip(text: str, start: int, end: int) -> Found | None:
    try:
        address = ipaddress.ip_address(text[start:end])
    except ValueError:
        return None
    if is_inside_token(text, start, end):
        return None
    if address.version == 4:
        cues = [cue.lastgroup for cue in _NUMBERING_OR_NETWORK.finditer(words_before(text, start))]
        if cues[-1] == "numbering" if cues else max(address.packed) < 32:
            return Found(UNCONFIRMED, start, end, str(address), harmless=True)
    elif sum(map(bool, text[start:end].split(":"))) < 3:  # a[1::2], std::face
        return None
    is_network = address.packed[-1] == 0 and text[end : end + 1] == "/"
    public = address.is_global and not address.is_multicast and not is_network
    value = str(address)
    return Found("IP", start, end, value, harmless=not public or value in _WELL_KNOWN)


_LETTER = r"A-Za-z0-9\x{c0}-\x{24f}"
EMAIL = Detector(
    Pattern(
        rf"[{_LETTER}][{_LETTER}._%+'-]*@(?:[{_LETTER}-]{{1,63}}\.){{1,8}}[A-Za-z]{{2,24}}",
        gate=rf"@[{_LETTER}-]+\.[{_LETTER}]",
    ),
    _email,
)
IPV4 = Detector(Pattern(r"\d{1,3}(?:\.\d{1,3}){3}"), _ip)
IPV6 = Detector(
    Pattern(
        r"(?i)\b[0-9a-f]{1,4}(?:::?[0-9a-f]{1,4}){2,7}\b",
        gate=r"(?i)[0-9a-f]::[0-9a-f]|(?::[0-9a-f]{1,4}){4}",
    ),
    _ip,
)
