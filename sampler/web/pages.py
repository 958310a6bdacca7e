"""The pages. Each shows the report that its twin under /api gives as JSON."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from sampler.alerts.runbook import SECTIONS
from sampler.store.labels import Origin
from sampler.web import api, bodies, labelling, layout, times
from sampler.web.query import Query
from sampler.web.reports import conversation as conversations
from sampler.web.reports.reading import Reading, Report


def overview(request: Request, reading: Reading) -> Response:
    return _over_a_range(request, "overview.html", api.overview(request, reading))


def criterion(request: Request, reading: Reading) -> Response:
    return _over_a_range(request, "criterion.html", api.criterion(request, reading))


def conversation(request: Request, reading: Reading) -> Response:
    report = api.conversation(request, reading)
    named = request.query_params.get("criterion")
    verdicts = [v for v in report["verdicts"] if v["criterion"] == named] or report["verdicts"]
    values = {
        "report": report,
        "chosen": verdicts[0] if verdicts else None,
        "query": api.query_of(request),
        "me": labelling.labeller(request.state.user),
    }
    return layout.page(request, "conversation.html", values)


def review(request: Request, reading: Reading) -> Response:
    report = api.review(request, reading)
    values = {"report": report, "previous": _just_reviewed(request, reading, report)}
    return layout.page(request, "review.html", values)


def health(request: Request, reading: Reading) -> Response:
    return layout.page(request, "health.html", {"report": api.health(request, reading)})


def runbook(request: Request) -> Response:
    return layout.page(request, "runbook.html", {"sections": SECTIONS})


async def label_a_verdict(request: Request) -> Response:
    key = await api.store_label(request, await bodies.form(request), Origin.DRILL_DOWN)
    query = api.query_of(request).encoded()
    page = f"/conversations/{key.conversation}{query}{'&' if query else '?'}"
    return layout.redirect(request, page + urlencode({"criterion": key.criterion}))


async def label_a_draw(request: Request) -> Response:
    key = await api.store_label(request, await bodies.form(request), Origin.REVIEW)
    query = urlencode({"criterion": key.criterion, "after": key.conversation})
    return layout.redirect(request, f"/review?{query}")


def _over_a_range(request: Request, template: str, report: Report) -> Response:
    query = api.query_of(request)
    start, end = (times.read_time(report["range"][key]) for key in ("from", "to"))
    # Links to other views name the range, so that they show the same tomorrow.
    fixed: Query = replace(query, start=start, end=end, last=None)
    return layout.page(request, template, {"report": report, "query": query, "fixed": fixed})


def _just_reviewed(request: Request, reading: Reading, report: Report) -> dict[str, Any] | None:
    """The verdict that was hidden, now that it has a label."""
    key, me = request.query_params.get("after"), labelling.labeller(request.state.user)
    previous = conversations.find(reading, key) if key and report["criterion"] else None
    if not previous:
        return None
    name = report["criterion"]["name"]
    for label in previous["labels"]:
        if (label["criterion"], label["origin"], label["labeller"]) == (name, Origin.REVIEW, me):
            [verdict] = (v for v in previous["verdicts"] if v["criterion"] == name)
            return {"key": key, "label": label["label"], "verdict": verdict}
    return None
