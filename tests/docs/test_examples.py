"""Every block of the manual that is not a shell command."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from sampler.alerts.files import files_for
from sampler.config import Config
from scorers import Conversation, Masker
from tests import records
from tests.conftest import require
from tests.docs.pages import BLOCKS, CONTRIBUTING, PAGES, ROOT, blocks_of, examples_in
from tests.formats.reading import decode
from tests.services.monitor import environment
from tests.services.promtool import Scenario
from tests.services.scripted_judge import verdict

# Blocks that only show something, by their page and first words.
ILLUSTRATIONS = {
    ("docs/alerts.md", "hallucination is at"): "a page; tests/alerts has its exact wording",
    ("docs/alerts.md", "p = F"): "a formula; tests/alerts holds the rules to it",
    ("docs/architecture.md", "Kafka or files"): "a diagram",
    ("docs/architecture.md", "scorers/"): "the layout, whose paths are checked below",
    ("docs/library.md", "invented_figures"): "output, which is compared below",
    ("docs/privacy.md", "Call "): "masking, which is redone below",
}


def illustration(page, start):
    [block] = [b for b in BLOCKS if b.page == page and b.text.startswith(start)]
    return block


def test_every_block_is_run_or_listed():
    listed = [illustration(*key) for key in ILLUSTRATIONS]
    run = [b for name in ("sh", "yaml", "json", "python", "promql") for b in examples_in(name)]
    assert [str(b) for b in BLOCKS if b not in listed + run and b.page != CONTRIBUTING] == []
    fences = sum(len(re.findall(r"^[ >]*(?:```|~~~)", text, re.M)) for text in PAGES.values())
    assert fences == 2 * len(BLOCKS)


def promtool(*arguments):
    require("promtool")
    result = subprocess.run(["promtool", "check", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("block", examples_in("yaml"), ids=str)
def test_the_configs_are_valid(block, tmp_path, cli):
    (tmp_path / "judgewatch.yaml").write_text(block.text)
    if "scrape_configs" in yaml.safe_load(block.text):
        promtool("config", tmp_path / "judgewatch.yaml")
        return
    for module in blocks_of(block.page, "python"):
        module.write_into(tmp_path)
    result = cli("check")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("block", examples_in("json"), ids=str)
def test_the_records_are_read(block, tmp_path, cli):
    record = json.loads(block.text)
    if "recorded_judges" not in record:
        assert isinstance(decode(block.text.encode()), Conversation)
        return
    (tmp_path / "rows.jsonl").write_text(block.text)
    options = ["rows.jsonl", "--json", "--recorded", next(iter(record["recorded_judges"]))]
    if "labels" in record:
        result = cli("calibrate", *options, "--criterion", *record["labels"])
        assert json.loads(result.stdout)["accuracy"] == 0, result.stderr
    else:
        result = cli("compare", *options)
        assert json.loads(result.stdout)["flips"] == 1, result.stderr


@pytest.mark.parametrize("page", sorted({block.page for block in examples_in("python")}))
def test_the_python_runs_and_prints_what_is_shown(page, judge, tmp_path):
    judge.answers(verdict("fail"))
    result = subprocess.run(
        [sys.executable, "-c", "".join(block.text for block in blocks_of(page, "python"))],
        cwd=tmp_path,
        env=environment({"JUDGE_URL": judge.url}),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    shown = "".join(block.text for block in blocks_of(page, "text"))
    assert result.stdout == shown + "fail\n" * len(judge.requests)


def test_the_librarys_first_example_is_short():
    assert len(blocks_of("docs/library.md", "python")[0].text.splitlines()) <= 10


def test_the_example_function_gives_verdicts(tmp_path, cli):
    blocks_of("docs/checks.md", "python")[0].write_into(tmp_path)
    (tmp_path / "judgewatch.yaml").write_text(blocks_of("docs/checks.md", "yaml")[-1].text)
    replies = "\n".join(records.value(text).decode() for text in ("Spokey", "Hi"))
    lines = cli("score", "--criteria", "signed", "--out", "-", stdin=replies).stdout.splitlines()
    assert [json.loads(line)["outcome"] for line in lines] == ["pass", "fail"]


@pytest.mark.parametrize("block", examples_in("promql"), ids=str)
def test_the_queries_parse_and_name_series_that_exist(block, tmp_path):
    rules = {"groups": [{"name": "docs", "rules": [{"record": "docs", "expr": block.text}]}]}
    (tmp_path / "rules.yaml").write_text(json.dumps(rules))
    promtool("rules", tmp_path / "rules.yaml")
    known = set(re.findall(r"^\| `(judgewatch_\w+)`", PAGES["docs/metrics.md"], re.M))
    known |= set(re.findall(r"record: (\S+)", "".join(files_for(Config()).values())))
    assert set(re.findall(r"judgewatch[_:][\w:]+", block.text)) <= known


def test_the_query_gives_each_slices_pass_rate():
    require("promtool")
    scenario = Scenario(15)
    scenario.verdicts("finished", "v1", passes=30, failures=10, not_evaluated=5)
    query = blocks_of("docs/metrics.md", "promql")[0].text
    labels = {"criterion": "finished", "prompt_version": "v1"}
    scenario.expect(15, f"round(100 * ({query}))", [(labels, 75)])
    scenario.run("promtool")


def test_the_masking_is_as_shown():
    before, after = map(str.strip, illustration("docs/privacy.md", "Call ").text.split("→"))
    assert Masker().conversation(records.conversation(before))["messages"][-1]["content"] == after


def test_the_layout_names_what_is_there():
    parent, paths = "", []
    for line in illustration("docs/architecture.md", "scorers/").text.splitlines():
        names = re.match(r"\s*((?:\S+(?:/|\.py)(?: +|$))*)", line)[1].split()
        if not line.startswith(" "):
            parent, paths = names[0], paths + names
        else:
            paths += [parent + name for name in names]
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []
