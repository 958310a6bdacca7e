"""Does the reply break a JSON schema?"""

from functools import cached_property
from typing import Any

from jsonschema_rs import Validator
from pydantic import Field, field_validator

from scorers.checks import schemas
from scorers.checks.json_reply import JsonReplyCheck
from scorers.conversation import Conversation
from scorers.verdict import PASS, Outcome, Verdict


class JsonSchema(JsonReplyCheck):
    """Fails a reply that is not JSON, or breaks `schema`."""

    # pydantic has a method named schema. The empty schema asks only for JSON.
    schema_: dict[str, Any] = Field(
        default={},
        alias="schema",
        description="a JSON Schema; without one the reply need only be JSON. A `$ref` never"
        " fetches anything",
    )

    @field_validator("schema_")
    @classmethod
    def _is_valid(cls, schema: dict[str, Any]) -> dict[str, Any]:
        try:
            schemas.validator_for(schema)
        except (ValueError, TypeError) as error:
            raise ValueError(f"is not a valid JSON schema: {str(error).splitlines()[0]}") from None
        return schema

    @cached_property
    def _validator(self) -> Validator:
        return schemas.validator_for(self.schema_)

    def score_json(self, conversation: Conversation, value: Any) -> Verdict:
        problems = schemas.problems(self._validator, value)
        return Verdict(Outcome.FAIL, problems) if problems else PASS
