"""Turns a report into a page. To add one, extend templates/layout.html and call `page`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import jinja2
import orjson
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from sampler.text import percent
from sampler.web import charts, labelling, marking, times, wording
from sampler.web.errors import RequestError
from sampler.web.query import Query


def page(request: Request, template: str, values: Mapping[str, Any], status: int = 200) -> Response:
    site = request.app.state
    user = getattr(request.state, "user", None)
    shared = {
        "root": site.access.prefix,
        "section": request.scope["path"].split("/")[1],
        "user": user,
        "deployment": site.deployment,
        "has_session": user is not None and site.access.cookie in request.cookies,
    }
    return HTMLResponse(templates().get_template(template).render(shared | dict(values)), status)


def redirect(request: Request, path: str) -> Response:
    return RedirectResponse(request.app.state.access.prefix + path, 303)


def as_json(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json")


def wants_json(request: Request) -> bool:
    return str(request.scope["path"]).startswith("/api/")


def error(request: Request, problem: RequestError) -> Response:
    if wants_json(request):
        return as_json({"error": str(problem)}, problem.status)
    values = {"message": str(problem), "status": problem.status}
    return page(request, "error.html", values, problem.status)


def _with(query: Query, **changes: Any) -> str:
    """The query string of a neighbouring view, which starts at the top of its list."""
    return replace(query, before=None, **changes).encoded()


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sampler.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "percent": percent,
        "share": wording.share,
        "objective": wording.objective,
        "number": "{:,.0f}".format,
        "moment": wording.moment,
        "plain_reason": wording.plain_reason,
        "indented": wording.indented,
        "seconds": times.read_time,
        "duration": times.in_words,
        "with": _with,
    }
    environment.globals |= {
        "charts": charts,
        "marking": marking,
        "wording": wording,
        "labelling": labelling,
        "no_query": Query(),
    }
    for name in environment.list_templates():
        environment.get_template(name)  # compiled now, and not while someone who was paged waits
    return environment
