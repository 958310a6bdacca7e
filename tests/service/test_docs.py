"""The docs' examples run, and their references leave nothing out."""

import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from sampler import config
from sampler.alerts import runbook
from sampler.config import schema
from sampler.formats import decode
from sampler.judging.panel import Panel
from sampler.monitoring.metrics import Metrics
from sampler.records import Fate
from scorers import CHECKS, Cause, CheckSuite, Conversation
from scorers.judges import PRESETS, Question
from tests.records import conversation
from tests.services.scripted_judge import verdict

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path.read_text() for path in (ROOT / "docs").glob("*.md")}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def keys_of(model, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from keys_of(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name


def test_the_library_examples_run_without_the_service(judge, monkeypatch, capsys):
    checks, judges = blocks("library", "python")
    judge.answers(verdict("fail"))
    monkeypatch.setenv("JUDGE_URL", judge.url)
    exec(checks + judges, {})
    assert capsys.readouterr().out == blocks("library", "text")[0] + "fail\n"
    assert len(checks.splitlines()) <= 10


def test_scorers_never_imports_the_service():
    imports = re.compile(
        r"^\s*(?:from|import) (?:sampler|kafka|sqlalchemy|prometheus_client)", re.M
    )
    assert [
        path for path in (ROOT / "scorers").rglob("*.py") if imports.search(path.read_text())
    ] == []


def test_the_example_function_gives_a_verdict():
    namespace = {}
    exec(blocks("checks", "python")[0], namespace)
    suite = CheckSuite({"signed": CHECKS["python"](python=namespace["signs_off"])})
    assert [suite.score(conversation(text))["signed"].outcome for text in ("Spokey", "Hi")] == [
        "pass",
        "fail",
    ]


@pytest.mark.parametrize(
    "page", ["checks", "configuration", "criteria", "judges", "sampling", "gates"]
)
def test_the_example_configs_are_valid(page, tmp_path):
    assert blocks(page, "yaml")
    for block in blocks(page, "yaml"):
        (tmp_path / "c.yaml").write_text(block)
        assert config.load(tmp_path / "c.yaml").active_criteria


def test_the_example_records_are_read():
    assert [type(decode(block.encode())) for block in blocks("records", "json")] == [
        Conversation
    ] * 2


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("records", list(Fate)),
        ("criteria", list(Cause)),
        ("checks", CHECKS.keys() - {"python"}),
        ("judges", [*PRESETS, *Question.model_fields.keys() - {"when"}]),
        ("alerts", list(runbook.SECTIONS)),
        ("configuration", list(keys_of(config.Config))),
    ],
)
def test_the_references_are_complete(page, names):
    assert [name for name in names if f"`{name}`" not in PAGES[page]] == []


def test_the_metric_reference_lists_every_metric_and_no_other():
    settings = config.Config(judge=schema.Judge(model="m"))
    metrics = Metrics(settings)
    metrics.judges.panel = Panel(settings.judge, settings.active_criteria)
    names = {m.name + "_total" * (m.type == "counter") for m in metrics.collect()}
    assert names == set(re.findall(r"`(judgewatch_\w+)`", PAGES["metrics"]))
