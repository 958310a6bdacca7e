"""Turns validation errors into lines that name the key and the remedy."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from sampler.errors import CannotRunError

_REMEDIES = {
    "model_type": "should hold keys and values, indented below it",
    "dict_type": "should hold keys and values, indented below it",
    "missing": "is missing; add it",
}
_REMEDIES_BY_KEY = {
    "api_key": "keys are not kept in the config; put it in the variable that api_key_env names",
    "api_key_env": "should be the name of an environment variable, such as OPENAI_API_KEY",
    "base_url": "should be a URL such as http://localhost:8080/v1",
}


class BadConfigError(CannotRunError):
    def __init__(self, *problems: str) -> None:
        super().__init__("bad config: " + "\n".join(problems))


def suggestion(name: str, known: Iterable[str]) -> str:
    names = list(known)
    close = get_close_matches(name.lower(), names, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(names)}"


def describe(
    error: ValidationError,
    root: type[BaseModel],
    prefix: Sequence[str] = (),
    also: Iterable[str] = (),
) -> list[str]:
    """`root` stands at `prefix`, beside the keys in `also`. Values, maybe secret, are left out."""
    lines = []
    for problem in error.errors(include_input=False, include_url=False):
        path = [part for part in problem["loc"] if part != "[key]"]
        if path and path[-1] in _REMEDIES_BY_KEY and not prefix:
            remedy = _REMEDIES_BY_KEY[str(path[-1])]
        elif problem["type"] == "extra_forbidden":
            known = [*_keys_at(root, path[:-1]), *(also if len(path) == 1 else ())]
            remedy = f"unknown key; {suggestion(str(path[-1]), known)}"
        else:
            message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
            remedy = _REMEDIES.get(problem["type"], message)
        lines.append(f"{'.'.join(map(str, [*prefix, *path]))}: {remedy}")
    return lines


def _keys_at(annotation: Any, path: Sequence[str | int]) -> list[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if not path:
            return [field.alias or name for name, field in annotation.model_fields.items()]
        # The first part is a name of the user's own when the model is the value of a mapping.
        field = annotation.model_fields.get(str(path[0]))
        return _keys_at(field.annotation if field else annotation, path[1:])
    return [key for member in get_args(annotation) for key in _keys_at(member, path)]
