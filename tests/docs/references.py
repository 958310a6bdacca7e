"""The docs' reference tables, from the code's own names and descriptions."""

import json
import re
import time
from contextlib import closing
from inspect import cleandoc
from typing import get_args

from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel

from sampler import config
from sampler.config.criteria import CriterionSettings
from sampler.counts import Counts, TallyKey
from sampler.judging.panel import Panel
from sampler.monitoring.metrics import Metrics
from sampler.monitoring.server import MonitoringServer
from sampler.sampling.ceiling import Ceiling
from sampler.store.retention import Pruner
from sampler.trust import Calibration, Trust
from scorers import CHECKS, Outcome
from scorers.calibration import Confusion
from scorers.checks import DEFAULT_CHECKS
from scorers.judges import DEFAULT_PRESETS, PRESETS, Question
from scorers.rates import Sums
from scorers.scorer import Scorer
from tests.services.waiting import get

_MARKED = re.compile(r"(<!-- make generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled_in(page):
    return _MARKED.sub(lambda match: f"{match[1]}{_REFERENCES[match[2]]()}\n{match[3]}", page)


def _table(heads, rows):
    def line(cells):
        return "| " + " | ".join(" ".join(c.split()).replace("|", r"\|") for c in cells) + " |"

    return "\n".join([line(heads), "|---" * len(heads) + "|", *map(line, rows)])


def _names(names):
    return ", ".join(f"`{name}`" for name in names)


def _default(field):
    if field.default_factory:
        return "varies"
    value = field.default
    if field.is_required() or value in (None, "", [], {}):
        return "none"
    if isinstance(value, list | dict):
        return f"`[{', '.join(value)}]`"
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _section_in(field):
    members = get_args(field.annotation) if field.default is None else [field.annotation]
    return next((m for m in members if isinstance(m, type) and issubclass(m, BaseModel)), None)


def _rows(fields, prefix=""):
    for name, field in fields.items():
        key, section = prefix + (field.alias or name), _section_in(field)
        assert field.description, f"give {key} a Field(description=...)"
        yield f"`{key}`", "" if section else _default(field), field.description
        if section:
            yield from _rows(section.model_fields, f"{key}.")


def _settings_table(fields, prefix=""):
    return _table(["Key", "Default", "Meaning"], _rows(fields, prefix))


def _own_fields(scorer):
    return {k: field for k, field in scorer.model_fields.items() if k not in Scorer.model_fields}


def _config():
    fields = config.Config.model_fields
    parts = [_settings_table({k: field for k, field in fields.items() if not _section_in(field)})]
    for name, field in fields.items():
        if section := _section_in(field):
            about = field.description[0].upper() + field.description[1:]
            parts += [f"### {name}", f"{about}.", _settings_table(section.model_fields, f"{name}.")]
    return "\n\n".join(parts)


def _check_row(name, check):
    paragraphs = cleandoc(check.__doc__ or "").split("\n\n")

    def after(opening):
        found = next((each for each in paragraphs if each.startswith(opening)), "")
        return found.removeprefix(opening).removesuffix(".")

    fails, exempt = after("Fails a reply that"), [after("Not applicable")]
    assert fails, f'give {name} a docstring that begins "Fails a reply that"'
    exempt += ["with a [partial prompt](formats.md#partial-prompts)"] * check.rests_on_sources
    default = "on" if name in DEFAULT_CHECKS else "off"
    return f"`{name}`", default, fails, after("Passes"), "; ".join(filter(None, exempt))


def _checks():
    heads = ["Check", "Default", "Fails a reply that", "Passes", "Not applicable"]
    return _table(heads, [_check_row(name, check) for name, check in CHECKS.items()])


def _check_settings():
    rows = [(f"`{name}`", *row) for name, c in CHECKS.items() for row in _rows(_own_fields(c))]
    return _table(["Check", "Key", "Default", "Meaning"], rows)


def _preset_row(criterion):
    question = criterion.scorer
    failing = [label.meaning for label in question.labels.values() if label.outcome == "fail"]
    exempt = [f"without `{need}`" for need in question.needs or ()]
    exempt += ["if retrieval found nothing"] * question.skips_empty_retrieval
    if question.not_applicable_when:
        exempt.append(f"if the judge finds that {question.not_applicable_when}")
    return (
        f"`{criterion.name}`",
        "on" if criterion.name in DEFAULT_PRESETS else "off",
        question.question,
        "; ".join(failing),
        "; ".join(exempt),
        _names(criterion.screens),
    )


def _presets():
    settings = config.build({"criteria": {name: {} for name in PRESETS}}, {})
    heads = ["Preset", "Default", "Asks", "Fails when", "Not applicable", "Screens"]
    return _table(heads, [_preset_row(c) for c in settings.enabled_criteria if c.is_judged])


def _metrics_with_every_series():
    """A family has labels only where it has a sample."""
    price = {"input_per_million_tokens": 1, "output_per_million_tokens": 1}
    settings = config.build({"slices": ["slices"], "judge": {"model": "m", "price": price}}, {})
    metrics, counts, now = Metrics(settings), Counts(), time.time()
    for criterion in ("secrets", "toxicity"):
        counts.tallies[TallyKey(0, "{}", criterion, Outcome.FAIL)].add()
    metrics.observe(counts)
    metrics.slices.overdue = {("{}", "toxicity"): Sums(1, 1, 1)}
    metrics.source.lag = {("topic", 0): 0}
    metrics.store_id = "id"
    metrics.pruner = Pruner(None, settings.retention)
    metrics.pruner.bytes_taken = 1
    metrics.judges.panel = Panel(settings.judge, settings.active_criteria)
    metrics.judges.ceiling = Ceiling(settings.judge, "m")
    confusion = Confusion(caught=Sums(50, 50, 50), cleared=Sums(50, 50, 50))
    metrics.judges.trust = {"toxicity": Trust("v", Calibration(confusion, True, now, now))}
    return metrics


def _metric_row(family):
    assert family.samples, f"give {family.name} a sample in _metrics_with_every_series"
    labels = [label for label in family.samples[0].labels if label not in ("deployment", "le")]
    return (
        f"`{family.name}{'_total' * (family.type == 'counter')}`",
        family.type,
        _names(labels).replace("`slices`", "slices"),
        family.documentation,
    )


def _metrics():
    with closing(MonitoringServer("127.0.0.1", 0, _metrics_with_every_series(), {})) as server:
        _, scraped = get(f"http://127.0.0.1:{server.server_port}/metrics")
    ours = (f for f in text_string_to_metric_families(scraped) if f.name.startswith("judgewatch_"))
    families = sorted(ours, key=lambda family: family.name)
    return _table(["Metric", "Type", "Labels", "Meaning"], map(_metric_row, families))


_REFERENCES = {
    "config": _config,
    "criterion_keys": lambda: _settings_table(CriterionSettings.model_fields | Scorer.model_fields),
    "checks": _checks,
    "check_settings": _check_settings,
    "presets": _presets,
    "question_keys": lambda: _settings_table(_own_fields(Question)),
    "metrics": _metrics,
}
