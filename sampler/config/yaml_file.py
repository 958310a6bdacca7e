"""Reads judgewatch.yaml."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from sampler.errors import CannotRunError


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """PyYAML keeps the last of a repeated key, which would drop a whole section in silence."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value} is given twice; merge the two"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _true_or_false(_: yaml.SafeLoader, node: yaml.ScalarNode) -> object:
    return {"true": True, "false": False}.get(node.value.lower(), node.value)


# A model named 2026-09-01, a choice named yes and the country NO are text.
_Loader.add_constructor("tag:yaml.org,2002:bool", _true_or_false)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: str(node.value))


def read(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        values = yaml.load(data, _Loader)
    except OSError as error:
        raise CannotRunError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CannotRunError(f"{path}, line {line}: {_likely_cause(data, error)}") from None
    except yaml.YAMLError:
        raise CannotRunError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise CannotRunError(f"{path}: is nested too deeply") from None
    if not isinstance(values, dict | None):
        raise CannotRunError(f"{path}: should hold keys and values, such as 'name: shop-bot'")
    return {str(key): value for key, value in (values or {}).items()}


def _likely_cause(data: bytes, error: yaml.MarkedYAMLError) -> str | None:
    if r"'\t'" in str(error.problem):
        return "indent with spaces, not tabs"
    if "'`'" in str(error.problem) and b"```" in data:
        return "remove the ``` lines, which are Markdown's"
    if "\N{NO-BREAK SPACE}".encode() in data:
        return "the file holds no-break spaces, as pasted text can; retype them as plain spaces"
    return error.problem
