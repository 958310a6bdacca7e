"""Every address that the drill-down answers."""

from collections.abc import Callable

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from sampler.store.database import Database
from sampler.web import api, layout, pages, sign_in
from sampler.web.access import Access
from sampler.web.errors import RequestError
from sampler.web.guard import Guard
from sampler.web.reports.reading import Reader, Reading, Report

Endpoint = Callable[[Request], Response]


def build_app(reader: Reader, writer: Database, deployment: str) -> Starlette:
    routes = [
        Route("/", _page(pages.overview)),
        Route("/criteria/{name}", _page(pages.criterion)),
        Route("/conversations/{key}", _page(pages.conversation)),
        Route("/review", _page(pages.review)),
        Route("/health", _page(pages.health)),
        Route("/runbook", pages.runbook),
        Route("/labels", pages.label_a_verdict, methods=["POST"]),
        Route("/review", pages.label_a_draw, methods=["POST"]),
        Route("/sign-in", sign_in.sign_in, methods=["GET", "POST"]),
        Route("/sign-out", sign_in.sign_out, methods=["POST"]),
        Route("/api/overview", _json(api.overview)),
        Route("/api/criteria/{name}", _json(api.criterion)),
        Route("/api/conversations/{key}", _json(api.conversation)),
        Route("/api/review", _json(api.review)),
        Route("/api/health", _json(api.health)),
        Route("/api/labels", api.label, methods=["POST"]),
        Route("/api/export/{kind}.{format}", api.download),
        Mount("/static", StaticFiles(packages=[("sampler.web", "static")])),
    ]
    access = Access(reader.config.web, deployment)
    app = Starlette(
        routes=routes,
        middleware=[Middleware(Guard, access)],
        exception_handlers={HTTPException: _not_routed},
    )
    layout.templates()
    app.router.redirect_slashes = False  # its redirect would lose the prefix and the scheme
    app.state.reader, app.state.writer = reader, writer
    app.state.access, app.state.deployment = access, deployment
    return app


def _page(show: Callable[[Request, Reading], Response]) -> Endpoint:
    """The reader has one connection, so pages are made one at a time however many people look."""

    def endpoint(request: Request) -> Response:
        with request.app.state.reader.reading() as reading:
            return show(request, reading)

    return endpoint


def _json(report: Callable[[Request, Reading], Report]) -> Endpoint:
    return _page(lambda request, reading: layout.as_json(report(request, reading)))


def _not_routed(request: Request, error: Exception) -> Response:
    status = error.status_code if isinstance(error, HTTPException) else 404
    message = (
        "There is no such page." if status == 404 else "This address does not take that method."
    )
    return layout.error(request, RequestError(message, status))
