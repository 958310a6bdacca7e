"""What every request passes on its way in, and every answer on its way out."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sampler.logs import LimitedLog
from sampler.store.database import StoreUnavailableError
from sampler.web import layout, sign_in
from sampler.web.access import Access
from sampler.web.errors import RequestError
from scorers.verdict import describe_exception

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_UNKNOWN_HOST = "This host name is not known. Set web.public_url, or add it to web.allowed_hosts.\n"


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access
        self._log = LimitedLog(lines_per_minute=5)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        # A proxy may or may not have taken the prefix off, and a port-forward has no proxy.
        if f"{scope['path']}/".startswith(f"{self._access.prefix}/"):
            scope["path"] = scope["path"].removeprefix(self._access.prefix) or "/"
        request = Request(scope)
        try:
            await (self._refusal(request) or self._app)(scope, receive, send_with_headers)
        except Exception as error:
            answer = layout.error(request, self._explained(error))
            if has_begun:
                raise  # breaks the connection, so that half a download does not pass for a whole
            await answer(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        if not self._access.knows_the_host(request):
            return PlainTextResponse(_UNKNOWN_HOST, 400)
        if request.method not in ("GET", "HEAD") and not self._access.is_from_our_pages(request):
            raise RequestError("Writes are taken only from judgewatch's own pages.", 403)
        request.state.user = self._access.user(request)
        path = request.scope["path"]
        if request.state.user is None and path != "/sign-in" and not path.startswith("/static/"):
            return sign_in.challenge(request)
        return None

    def _explained(self, error: Exception) -> RequestError:
        if isinstance(error, RequestError):
            return error
        if isinstance(error, StoreUnavailableError):
            self._log.warning("store_unavailable", detail=str(error))
            return RequestError("The store cannot be used just now. Try again shortly.", 503)
        self._log.warning("page_failed", detail=describe_exception(error))
        return RequestError("This page failed. See page_failed in judgewatch's log.", 500)
