"""Which optional request parameters a server takes. No two servers agree."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

_NAMES_A_PARAMETER = re.compile(
    r"max_completion_tokens|max_tokens|temperature|response_format|json_schema|json_object"
    r"|response_schema|structured output|(?<=[\"'`: ])store(?=\\?[\"'`]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Dialect:
    # Ollama ignores max_completion_tokens in silence, whereas max_tokens is rejected out loud.
    token_limit: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    response_format: Literal["json_schema", "json_object"] | None = "json_schema"
    temperature: bool = True
    store: bool = True

    def parameters(self, schema: dict[str, Any], max_tokens: int) -> dict[str, Any]:
        parameters: dict[str, Any] = {}
        if self.token_limit:
            parameters[self.token_limit] = max_tokens
        if self.temperature:
            parameters["temperature"] = 0
        if self.store:
            parameters["store"] = False  # left out, it follows the account's logging setting
        if self.response_format == "json_schema":
            strict = {"name": "verdict", "strict": True, "schema": schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif self.response_format:
            parameters["response_format"] = {"type": self.response_format}
        return parameters

    def without_what_is_named_in(self, rejection: str) -> Self | None:
        """The next dialect to try, or None if the rejection names nothing that we sent."""
        for name in _NAMES_A_PARAMETER.findall(rejection):
            if (plainer := self._without(name.lower())) != self:
                return plainer
        return None

    def _without(self, name: str) -> Self:
        if name == "temperature":
            return replace(self, temperature=False)
        if name == "store":
            return replace(self, store=False)
        if not name.startswith("max_"):
            is_strict = self.response_format == "json_schema"
            return replace(self, response_format="json_object" if is_strict else None)
        if name != self.token_limit:
            return self
        return replace(self, token_limit="max_completion_tokens" if name == "max_tokens" else None)
