"""Trades the token for a session, and then goes on to the page that was asked for."""

import re
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from sampler.web import bodies, labelling, layout
from sampler.web.access import SESSION_SECONDS, Access
from sampler.web.errors import RequestError

# One slash, and nothing that a browser would read as a second: it cannot lead to another site.
_OWN_PAGE = re.compile(r"/(?:[a-z][!-~]*|\?[!-~]*)?")


def challenge(request: Request) -> Response:
    if not request.app.state.access.takes_a_token:
        raise RequestError("Open this page through the proxy that signs you in.", 401)
    if layout.wants_json(request):
        raise RequestError("Send the token in the header `Authorization: Bearer TOKEN`.", 401)
    page = f"{quote(request.scope['path'])}?{request.scope['query_string'].decode('latin-1')}"
    return _form(request, page.rstrip("?") if request.method == "GET" else "/", was_wrong=False)


async def sign_in(request: Request) -> Response:
    access: Access = request.app.state.access
    if request.method != "POST":
        return layout.redirect(request, "/")
    fields = await bodies.form(request)
    page = fields["next"] if _OWN_PAGE.fullmatch(fields.get("next", "")) else "/"
    if not access.accepts(fields.get("token", "")):
        return _form(request, page, was_wrong=True)
    response = layout.redirect(request, page)
    response.set_cookie(
        access.cookie,
        access.new_session(labelling.labeller(fields.get("name", ""))),
        max_age=SESSION_SECONDS,
        path=access.prefix or "/",
        secure=access.is_over_https(request),
        httponly=True,
        samesite="lax",  # "strict" would ask for the token again at every link from a pager
    )
    return response


async def sign_out(request: Request) -> Response:
    access: Access = request.app.state.access
    response = layout.redirect(request, "/")
    response.delete_cookie(access.cookie, path=access.prefix or "/")
    return response


def _form(request: Request, page: str, *, was_wrong: bool) -> Response:
    return layout.page(request, "sign_in.html", {"next": page, "was_wrong": was_wrong}, status=401)
