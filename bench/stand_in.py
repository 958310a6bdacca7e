"""A judge server that fills in whatever schema it is sent, after 200 ms. It judges nothing."""

import asyncio
import multiprocessing
import socket
from collections import Counter
from contextlib import contextmanager
from functools import reduce
from operator import getitem

import orjson
from aiohttp import web

SECONDS = 0.2
_SENTENCE = "Each claim in the reply follows from the second of the three articles."


def _filled(schema, whole=None):
    whole = whole or schema
    if reference := schema.get("$ref"):
        schema = reduce(getitem, reference.split("/")[1:], whole)
    if choices := schema.get("enum"):
        return "pass" if "pass" in choices else choices[0]
    match schema.get("type"):
        case "object":
            return {name: _filled(part, whole) for name, part in schema["properties"].items()}
        case "array":
            return [_filled(schema["items"], whole)]
        case "string":
            return _SENTENCE
        case "boolean":
            return True
    return 1


def _answer(body):
    if "tools" not in body:
        schema = body["response_format"]["json_schema"]["schema"]
        return {"content": orjson.dumps(_filled(schema)).decode()}
    tool = body["tools"][0]["function"]
    call = {"name": tool["name"], "arguments": orjson.dumps(_filled(tool["parameters"])).decode()}
    return {"content": None, "tool_calls": [{"id": "1", "type": "function", "function": call}]}


def _characters(content):
    return len(content) if isinstance(content, str) else sum(len(part["text"]) for part in content)


def _serve(listener):
    seen = Counter()

    async def complete(request):
        body = orjson.loads(await request.read())
        characters = sum(_characters(message["content"]) for message in body["messages"])
        seen.update(calls=1, characters=characters, bytes=request.content_length)
        await asyncio.sleep(SECONDS)
        message = {"role": "assistant", **_answer(body)}
        tokens = {"prompt_tokens": characters // 4, "completion_tokens": 40}
        completion = {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": tokens | {"total_tokens": sum(tokens.values())},
        }
        return web.Response(body=orjson.dumps(completion), content_type="application/json")

    async def take_counts(_):
        response = web.json_response(seen)
        seen.clear()
        return response

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/seen", take_counts)])
    web.run_app(app, sock=listener, backlog=1024, print=None, access_log=None)


@contextmanager
def stand_in():
    """Gives the base URL. It has a process of its own, so its CPU is nobody's."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        server = multiprocessing.get_context("spawn").Process(target=_serve, args=[listener])
        server.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            server.kill()
            server.join()
