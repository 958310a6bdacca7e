"""The settings that say how records are read."""

from typing import Annotated, Any, Literal, Self

import jmespath
from pydantic import AfterValidator, BeforeValidator, Field, FilePath, model_validator

from sampler.config.problems import suggestion
from sampler.config.schema import matching
from sampler.config.section import Section
from sampler.formats import FORMATS
from sampler.formats.expressions import check_functions
from scorers.scanning import groups_of


def _is_jmespath(expression: str) -> str:
    try:
        check_functions(jmespath.compile(expression).parsed)
    except jmespath.exceptions.JMESPathError as error:
        place = getattr(error, "lex_position", None)
        where = "" if place is None else f" at character {place + 1}"
        raise ValueError(
            f"is not a JMESPath expression{where}. Write a path as payload.turns[0].text, with no"
            " $, and a name that holds other signs in double quotes, as in '\"user-id\"'"
        ) from None
    return expression


def _has_a_document_group(regex: str) -> str:
    if "text" not in groups_of(regex):
        raise ValueError("needs a group named text, as in <doc>(?P<text>.*?)</doc>")
    return regex


def _is_a_format(name: str) -> str:
    known = ["auto", "mapping", *(each.name for each in FORMATS)]
    if (name := name.lower().replace("-", "_")) not in known:
        raise ValueError(f"is unknown; {suggestion(name, known)}")
    return name


FormatName = Annotated[str, AfterValidator(_is_a_format)]
Expression = Annotated[str, AfterValidator(_is_jmespath)]


def _path(description: str) -> Any:
    return Field(default=None, description=description)


class Mapping(Section):
    record: Expression | None = _path("a record in a known format, inside your own envelope")
    messages: Expression | None = _path("the turns, which may end with the reply")
    system: Expression | None = _path("the system prompt")
    question: Expression | None = _path("what the user wrote")
    answer: Expression | None = _path("the reply")
    context: Expression | None = _path("the retrieved documents")
    id: Expression | None = _path("the conversation's id")
    session_id: Expression | None = _path("the id of its chat")
    user_id: Expression | None = _path("the id of its user")
    timestamp: Expression | None = _path("its time")
    model: Expression | None = _path("the model that answered")
    finish_reason: Expression | None = _path("why the model stopped")
    tools: Expression | None = _path("the tools on offer")
    reference: Expression | None = _path("a gold answer")
    error: Expression | None = _path("anything that is true or not empty when the call failed")
    metadata: Expression | None = _path("an object, for slices and filters")
    slices: dict[str, Expression] = Field(default={}, description="more slices, by label")

    @model_validator(mode="after")
    def _finds_the_reply(self) -> Self:
        has_turns = self.messages or self.question or self.answer or self.system
        if self.record and has_turns:
            raise ValueError("record has the turns, so give no messages, question or answer")
        if has_turns and not (self.messages or self.answer):
            raise ValueError("give answer too, or messages")
        return self

    @property
    def finds_calls(self) -> bool:
        """If not, it adds to records in the known formats."""
        return bool(self.record or self.messages or self.answer)


class Sources(Section):
    turn: Annotated[Literal["system", "user"] | None, BeforeValidator(lambda v: str(v).lower())] = (
        Field(default=None, description="`system` or `user`: the turns that hold the documents")
    )
    pattern: Annotated[str, AfterValidator(_has_a_document_group)] | None = Field(
        default=None, description="matches each document there, as the groups `text` and `id`"
    )

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if self.pattern and not self.turn:
            raise ValueError("a pattern needs turn: system, or turn: user")
        return self


class SchemaRegistry(Section):
    url: (
        Annotated[
            str,
            AfterValidator(lambda url: url.rpartition("@")[1] or url),  # never echo a password
            matching(
                r"https?://[^\s@?#]+",
                "is not allowed there: give a URL such as http://registry:8081, with no password",
            ),
        ]
        | None
    ) = Field(default=None, description="a Confluent Schema Registry, for Avro")
    username: str | None = Field(default=None, description="its user, or API key")
    password_env: str = Field(
        default="SCHEMA_REGISTRY_PASSWORD",
        pattern=r"^[A-Z_][A-Z0-9_]*$",
        description="the variable that holds the password, or API secret",
    )
    password_file: FilePath | None = Field(default=None, description="a file that holds it instead")
    ca_file: FilePath | None = Field(default=None, description="its certificate's authority")
