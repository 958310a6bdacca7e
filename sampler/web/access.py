"""Who may see the pages: anyone on loopback, a holder of the token, or a trusted proxy's user."""

import hashlib
import hmac
import ipaddress
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from urllib.parse import urlsplit

from starlette.requests import Request

from sampler.config.web import Web

SESSION_SECONDS = 7 * 86_400


class Access:
    def __init__(self, settings: Web, deployment: str) -> None:
        self._settings = settings
        self._token = settings.token.get_secret_value().encode() if settings.token else None
        self._public = urlsplit(settings.public_url or "")
        self._hosts = {"localhost", self._public.hostname} - {None}
        self._hosts |= {host.lower().strip("[]") for host in settings.allowed_hosts}
        self.prefix = self._public.path.rstrip("/")
        # Cookies ignore ports, and two deployments may be forwarded to one machine.
        self.cookie = f"judgewatch-{deployment}"
        self.takes_a_token = self._token is not None
        self.is_open = not self.takes_a_token and not settings.trusted_proxies

    def knows_the_host(self, request: Request) -> bool:
        """Any other name could be a stranger's, pointed at us so that their script can read us."""
        host = _host_of(request)
        address = _address(host)
        if address and (address.is_loopback or address == _address(request.scope["server"][0])):
            return True
        return host in self._hosts

    def is_from_our_pages(self, request: Request) -> bool:
        """Browsers say where a write comes from. What sends neither header is no browser."""
        if site := request.headers.get("sec-fetch-site"):
            return site == "same-origin"
        origin = request.headers.get("origin")
        own = [request.headers.get("host"), self._public.netloc or None]
        return origin is None or origin.partition("://")[2] in own

    def is_over_https(self, request: Request) -> bool:
        return self._public.scheme == "https" and _host_of(request) == self._public.hostname

    def user(self, request: Request) -> str | None:
        """None if they may not enter, and empty if they may but have no name."""
        if self.is_open:
            return ""
        peer = _address(request.client.host if request.client else "")
        is_proxy = peer and any(peer in network for network in self._settings.trusted_proxies)
        if is_proxy and (name := request.headers.get(self._settings.user_header)):
            return name.encode("latin-1").decode(errors="replace")  # proxies send UTF-8
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self.accepts(token):
            return ""
        return self.user_of_session(request.cookies.get(self.cookie, ""))

    def accepts(self, token: str) -> bool:
        # Hashed first, so that not even the length shows in the time taken.
        given, own = (
            hashlib.sha256(t).digest() for t in (token.strip().encode(), self._token or b"")
        )
        return hmac.compare_digest(given, own) and self.takes_a_token

    def new_session(self, name: str) -> str:
        """Signed with the token, so changing that ends every session."""
        claim = f"{int(time.time()) + SESSION_SECONDS}:{name}"
        encoded = urlsafe_b64encode(claim.encode()).decode().rstrip("=")
        return f"{encoded}.{self._signature(encoded)}"

    def user_of_session(self, session: str) -> str | None:
        encoded, _, signature = session.partition(".")
        is_signed = hmac.compare_digest(signature.encode(), self._signature(encoded).encode())
        if not self.takes_a_token or not is_signed:
            return None
        expiry, _, name = urlsafe_b64decode(encoded + "==").decode().partition(":")
        return name if int(expiry) > time.time() else None

    def _signature(self, encoded: str) -> str:
        return hmac.new(self._token or b"", encoded.encode(), "sha256").hexdigest()


def _host_of(request: Request) -> str:
    host = request.headers.get("host", "").lower()
    name, _, port = host.rpartition(":")
    return (name if port.isdigit() else host).strip("[]")


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
