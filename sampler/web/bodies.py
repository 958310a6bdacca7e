"""Reads the small forms and JSON objects that writes carry."""

from urllib.parse import parse_qsl

import orjson
from starlette.requests import Request

from sampler.web.errors import RequestError

_MOST_BYTES = 64 * 1024


async def form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await _read(request)).decode(errors="replace"), keep_blank_values=True))


async def json_object(request: Request) -> dict[str, str]:
    try:
        value = orjson.loads(await _read(request))
    except orjson.JSONDecodeError:
        value = None
    if not isinstance(value, dict) or not all(isinstance(item, str) for item in value.values()):
        raise RequestError("The body should be a JSON object whose values are text.")
    return value


async def _read(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            raise RequestError(f"The body can be up to {_MOST_BYTES // 1024} KiB.", 413)
    return body
