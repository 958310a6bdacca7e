"""JSON Schema validation, for the checks that need it."""

from functools import lru_cache
from typing import Any

import jsonschema_rs
import orjson

_MOST_PROBLEMS = 3


@lru_cache(maxsize=512)
def _validator(schema: bytes) -> jsonschema_rs.Validator:
    # Schemas arrive in records, so a $ref must never make us fetch anything.
    return jsonschema_rs.validator_for(orjson.loads(schema), offline=True, validate_formats=True)


def validator_for(schema: Any) -> jsonschema_rs.Validator:
    """Raises ValueError if the schema is not valid."""
    return _validator(orjson.dumps(schema))


def problems(validator: jsonschema_rs.Validator, value: Any) -> str:
    """Empty if the value is valid. Names the place and the rule, but not the value."""
    if validator.is_valid(value):
        return ""
    described = []
    for error, _ in zip(validator.iter_errors(value), range(_MOST_PROBLEMS), strict=False):
        place = ".".join(map(str, error.instance_path))[:100] or "the top level"
        if error.kind.name == "required":
            described.append(f"{place} lacks {error.kind.as_dict()['property']}")
        else:
            described.append(f"{place} breaks the rule '{error.kind.name}'")
    return ", ".join(described)
