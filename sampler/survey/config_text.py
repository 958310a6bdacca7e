"""Writes findings as a config, with the reason for each setting beside it."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from sampler.config import Config
from sampler.survey.findings import Findings
from sampler.survey.slices import Candidate
from sampler.text import one_line

_WIDTH = 100
_VALUES_SHOWN = 4


def config_text(config: Config, found: Findings) -> str:
    """`config` holds what the user has said already."""
    sections = [
        _connection(config),
        _reading(config, found),
        _sources(config, found),
        _slices(found),
        _judge(config, found),
        _criteria(found),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def formats_in_words(found: Findings) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in found.sample.formats.most_common())


def values_in_words(candidate: Candidate) -> str:
    counts, total = candidate.commonest(), len(candidate.values)
    shown = [f"{value or '(none)'} {count / total:.0%}" for value, count in counts[:_VALUES_SHOWN]]
    more = [f"{len(counts) - len(shown)} more"] if len(counts) > len(shown) else []
    return ", ".join(shown + more)


def _comment(text: str, indent: str = "") -> list[str]:
    """A line break in a record's text would end the comment, and begin a setting."""
    start = f"{indent}# "
    return textwrap.wrap(one_line(text), _WIDTH, initial_indent=start, subsequent_indent=start)


def _setting(key: str, value: Any, note: str = "", indent: str = "") -> str:
    def inline(each: Any) -> str:
        return yaml.safe_dump([each], default_flow_style=True, width=math.inf).strip()[1:-1]

    line = f"{indent}{inline(key)}: {inline(value)}"
    return f"{line:<44}  # {one_line(note)}" if note else line


def _given(name: str, section: Any, *left_out: str) -> Iterator[str]:
    values = section.model_dump(mode="json", exclude_unset=True, exclude=set(left_out))
    if values:
        yield f"{name}:"
        yield from (_setting(key, value, indent="  ") for key, value in values.items())


def _connection(config: Config) -> Iterator[str]:
    yield from _comment("Written by `judgewatch init`. docs/configuration.md lists every setting.")
    yield _setting("name", config.name, "labels every metric, and names the consumer group")
    if config.kafka.topics:
        yield from _given("kafka", config.kafka)
    else:
        yield "# kafka: {bootstrap_servers: [kafka:9092], topics: [llm-conversations]}"
    yield from _given("schema_registry", config.schema_registry)


def _reading(config: Config, found: Findings) -> Iterator[str]:
    sample = found.sample
    if not sample.proposal:
        yield from _comment(f"Found: {formats_in_words(found)}. Formats may be mixed.")
        yield _setting("format", config.format, "or one format's name, to refuse all others")
        yield from _given("mapping", config.mapping)
        return
    yield from _comment(
        "The records have a schema of their own. These JMESPath expressions are a proposal:"
        " see what they read with `judgewatch inspect`."
    )
    yield "mapping:"
    for part, expression in sample.proposal.expressions.items():
        note = "a guess, from the look of the text" if part in sample.proposal.guessed else ""
        yield _setting(part, expression, note, "  ")


def _sources(config: Config, found: Findings) -> Iterator[str]:
    yield from _comment(f"Sources, against which facts are checked: {found.sources.evidence}.")
    if config.sources.turn or found.sources.setting.turn:
        yield from _given(
            "sources", config.sources if config.sources.turn else found.sources.setting
        )
    else:
        yield "# sources: {turn: system}   # if the prompt holds documents; or turn: user"


def _slices(found: Findings) -> Iterator[str]:
    yield from _comment("Each rate is also kept for each value of these, so none can hide.")
    yield "slices:" if found.slices else "slices: []   # no field has a few recurring values"
    for start, candidates in [("  ", found.slices), ("  # ", found.other_slices[:10])]:
        for each in candidates:
            yield _setting(each.label, each.source, values_in_words(each), start)


def _judge(config: Config, found: Findings) -> Iterator[str]:
    judge = config.judge
    for line in found.budget:
        yield from _comment(line)
    yield "judge:"
    if not judge.model:
        yield "  # model: NAME   # turns the judges on; until then, text goes only to the store"
        yield "  # base_url: http://localhost:8080/v1   # for a server other than OpenAI's"
    yield from list(_given("judge", judge, "budget"))[1:]
    limits = {limit.setting: limit.amount for limit in judge.budget.limits}
    yield _setting("budget", limits or {"rate": judge.budget.rate}, indent="  ")


def _criteria(found: Findings) -> Iterator[str]:
    yield from _comment(
        "A rate that is clearly below its objective pages. Each objective here is below the 95%"
        " interval of what was seen. A criterion with none is watched against its own baseline."
    )
    yield "criteria:"
    total = len(found.sample.calls)
    for each in sorted(found.criteria, key=lambda each: (not each.objective, not each.applied)):
        name, note = each.criterion.name, each.in_words(total)
        # Setting a default objective would turn its warning into a page.
        is_new = each.objective and not each.criterion.objective
        objective = each.objective or 0.95
        yield _setting(name, {"objective": objective}, note, "  " if is_new else "  # ")
