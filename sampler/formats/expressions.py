"""JMESPath, with one more function: from_json, for JSON that was logged inside a string."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jmespath
import orjson
from jmespath import functions, visitor


class _Functions(functions.Functions):
    @functions.signature({"types": []})
    def _func_from_json(self, value: Any) -> Any:
        return orjson.loads(value) if isinstance(value, str) and value else value


# `search` builds a new interpreter on each call, which costs more than most expressions do.
_INTERPRETER = visitor.TreeInterpreter(visitor.Options(custom_functions=_Functions()))


def compiled(expression: str) -> Callable[[Any], Any]:
    return partial(_INTERPRETER.visit, jmespath.compile(expression).parsed)


def check_functions(node: Any) -> None:
    """jmespath itself finds a misspelled function only when a record reaches it."""
    if not isinstance(node, dict):
        return
    if node["type"] == "function_expression" and node["value"] not in _Functions.FUNCTION_TABLE:
        raise ValueError(f"JMESPath has no function {node['value']}()")
    for child in node["children"]:
        check_functions(child)
