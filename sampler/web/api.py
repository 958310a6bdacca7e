"""From a request to its report, label or download. docs/api.md is the reference."""

from collections.abc import Mapping
from typing import get_args

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from sampler.store.labels import LabelKey, Origin
from sampler.web import bodies, exports, labelling, layout
from sampler.web.errors import RequestError
from sampler.web.query import Query, read_key, read_query
from sampler.web.reports import conversation as conversation_report
from sampler.web.reports import criterion as criterion_report
from sampler.web.reports import health as health_report
from sampler.web.reports import overview as overview_report
from sampler.web.reports import review as review_report
from sampler.web.reports.reading import Reading, Report

_MEDIA_TYPES = {"jsonl": "application/jsonl", "csv": "text/csv"}


def query_of(request: Request, *also: str) -> Query:
    pairs = [pair for pair in request.query_params.multi_items() if pair[0] not in also]
    return read_query(pairs, strict=layout.wants_json(request))


def overview(request: Request, reading: Reading) -> Report:
    return overview_report.overview(reading, query_of(request))


def criterion(request: Request, reading: Reading) -> Report:
    return criterion_report.criterion(reading, request.path_params["name"], query_of(request))


def conversation(request: Request, reading: Reading) -> Report:
    return conversation_report.conversation(reading, request.path_params["key"])


def review(request: Request, reading: Reading) -> Report:
    after = request.query_params.get("after")
    try:
        after = after and read_key(after)
    except ValueError as error:
        raise RequestError(f"after {error}.") from None
    return review_report.review(reading, request.query_params.get("criterion"), after)


def health(_: Request, reading: Reading) -> Report:
    return health_report.health(reading)


async def store_label(request: Request, fields: Mapping[str, str], origin: Origin) -> LabelKey:
    database = request.app.state.writer
    return await run_in_threadpool(labelling.record, database, fields, origin, request.state.user)


async def label(request: Request) -> Response:
    fields = await bodies.json_object(request)
    origin = _origin(fields.get("origin")) or Origin.DRILL_DOWN
    return layout.as_json((await store_label(request, fields, origin))._asdict())


def download(request: Request) -> Response:
    kind, format_ = request.path_params["kind"], request.path_params["format"]
    if kind not in get_args(exports.Kind) or format_ not in get_args(exports.Format):
        raise RequestError("The exports are findings and labels, as .jsonl or .csv.", 404)
    pieces = exports.export(
        request.app.state.reader,
        kind,
        format_,
        query_of(request, "criterion", "origin"),
        request.query_params.getlist("criterion"),
        _origin(request.query_params.get("origin")),
    )
    headers = {"Content-Disposition": f'attachment; filename="{kind}.{format_}"'}
    return StreamingResponse(pieces, headers=headers, media_type=_MEDIA_TYPES[format_])


def _origin(text: str | None) -> Origin | None:
    if text and text not in list(Origin):
        raise RequestError(f"origin should be {' or '.join(Origin)}.")
    return Origin(text) if text else None
