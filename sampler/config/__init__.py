"""The config: defaults, then the file, then JUDGEWATCH_* variables, then command-line options."""

import os
import re
import sys
from collections.abc import Mapping
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from sampler.config import problems, reading, schema, yaml_file
from sampler.config.alerts import Alerts
from sampler.config.criteria import Criterion, CriterionSettings, enabled_criteria
from sampler.config.kafka import Kafka
from sampler.config.problems import BadConfigError
from sampler.config.reading import FormatName
from sampler.config.retention import Retention
from sampler.config.section import Section
from sampler.config.slices import Slices
from sampler.config.web import Web
from sampler.errors import CannotRunError
from sampler.logs import log

DEFAULT_FILE = Path("judgewatch.yaml")
JUDGES_ARE_OFF = (
    "Judges are off. To turn them on, pass --judge-model NAME, with --judge-url URL for a server"
    " other than OpenAI's; the key comes from OPENAI_API_KEY."
)

_PREFIX = "JUDGEWATCH_"
# What Kubernetes sets for a Service named judgewatch or judgewatch-anything.
_SERVICE_LINK = re.compile(r"(?:\w+_)?(?:SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_\w+)")


class Config(Section):
    name: schema.KafkaName = Field(
        default="default",
        description="the `deployment` label on every metric. A store belongs to one name",
    )
    kafka: Kafka = Field(
        default=Kafka(), description="where the records are, and [how to connect](kafka.md)"
    )
    store: str = Field(
        default="judgewatch.db",
        description="[the store](store.md): a SQLite file, as a path or a `sqlite:///` URL, or"
        " a `postgresql://` URL",
    )
    format: FormatName = Field(
        default="auto", description="reads only [this format](formats.md), or only by the `mapping`"
    )
    mapping: reading.Mapping = Field(
        default=reading.Mapping(),
        description="JMESPath expressions for the parts of"
        " [your own schema](own-schema.md#mapping)",
    )
    sources: reading.Sources = Field(
        default=reading.Sources(),
        description="for documents [inside the prompt](own-schema.md#sources-in-the-prompt)",
    )
    schema_registry: reading.SchemaRegistry = Field(
        default=reading.SchemaRegistry(),
        description="for [Avro](own-schema.md#avro-and-schema-registry)",
    )
    retention: Retention = Field(
        default=Retention(), description="what [the store keeps](store.md#retention)"
    )
    metrics: schema.Metrics = Field(
        default=schema.Metrics(), description="the server of [metrics and health](metrics.md)"
    )
    web: Web = Field(default=Web(), description="the [drill-down](drill-down.md)")
    slices: Slices = Field(
        default={"model": "model", "prompt_version": "prompt_version"},
        description="[labels](#slices) by which every rate is split",
    )
    alerts: Alerts = Field(default=Alerts(), description="for the [generated rules](alerts.md)")
    judge: schema.Judge = Field(
        default=schema.Judge(),
        description="the model that [judges](judges.md), and what it may use",
    )
    criteria: dict[str, CriterionSettings] = Field(
        default={}, description="adjusts and adds [criteria](criteria.md)"
    )

    @property
    def group_id(self) -> str:
        # The bare name could be the application's own group, whose partitions we would take.
        return self.kafka.group_id or f"judgewatch-{self.name}"

    def require_topics(self) -> None:
        if not self.kafka.topics:
            raise CannotRunError("there is no topic to read; pass --topic or set kafka.topics")

    @cached_property
    def enabled_criteria(self) -> list[Criterion]:
        return enabled_criteria(self.criteria, self.judge.model)

    @property
    def active_criteria(self) -> list[Criterion]:
        return [c for c in self.enabled_criteria if c.model or not c.is_judged]

    @property
    def has_judges(self) -> bool:
        return any(criterion.is_judged for criterion in self.active_criteria)


def load(path: Path | None, options: Mapping[str, object] | None = None) -> Config:
    """`options` maps dotted keys to command-line values, where None means not given."""
    if path is None and DEFAULT_FILE.exists():
        path = DEFAULT_FILE
    if path:
        sys.path.append(str(path.resolve().parent))  # for `python: module:function`
    return build(yaml_file.read(path) if path else {}, from_environment() | given(options or {}))


def given(options: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in options.items() if value is not None}


def build(values: dict[str, Any], overrides: Mapping[str, object]) -> Config:
    for dotted_key, value in overrides.items():
        *sections, key = dotted_key.split(".")
        reduce(_section, sections, values)[key] = value
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        raise BadConfigError(*problems.describe(error, Config)) from None
    if config.format == "mapping" and not config.mapping.finds_calls:
        raise BadConfigError("format: mapping needs mapping.answer, .messages or .record")
    mapped = {label: f"metadata.{label}" for label in config.mapping.slices}
    if not mapped.items() <= config.slices.items():
        return build(values | {"slices": config.slices | mapped}, {})
    if not config.active_criteria:
        raise BadConfigError("criteria: every criterion is off; enable at least one")
    in_use = {config.judge.model, *(criterion.model for criterion in config.enabled_criteria)}
    if config.judge.base_url and in_use == {None}:
        raise BadConfigError(
            "judge: a judge URL needs a model too: set judge.model or --judge-model"
        )
    if config.judge.budget.spend_per_day:
        _require_prices(config.judge, set(filter(None, in_use)))
    return config


def _require_prices(judge: schema.Judge, models: set[str]) -> None:
    unpriced = [model for model in sorted(models) if not judge.for_model(model).price]
    if unpriced or not (models or judge.price):
        own = unpriced and unpriced[0] != judge.model
        key = f"judge.models.{unpriced[0]}.price" if own else "judge.price"
        raise BadConfigError(
            f"judge.budget.spend_per_day: needs a price; set {key}, with"
            " input_per_million_tokens and output_per_million_tokens"
        )


def _section(values: dict[str, Any], name: str) -> dict[str, Any]:
    # Copied, because a YAML anchor can make two sections one object.
    section = dict(values[name]) if isinstance(values.get(name), dict) else {}
    values[name] = section
    return section


def from_environment() -> dict[str, object]:
    """JUDGEWATCH_JUDGE__MODEL sets judge.model."""
    overrides: dict[str, object] = {}
    for variable, value in os.environ.items():
        name = variable.removeprefix(_PREFIX)
        if name == variable or not value:
            continue
        dotted_key = name.lower().replace("__", ".")
        if dotted_key.partition(".")[0] in Config.model_fields:
            overrides[dotted_key] = value
        elif not _SERVICE_LINK.fullmatch(name) and not value.startswith(("tcp://", "udp://")):
            remedy = "put two underscores between a section and its key: JUDGEWATCH_JUDGE__MODEL"
            log.warning("variable_ignored", variable=variable, remedy=remedy)
    return overrides
