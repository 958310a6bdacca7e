"""`judgewatch init`, on files. tests/live has it on a topic."""

import json
import random

import pytest

from sampler import config
from tests import records
from tests.formats.samples import SAMPLES, load

_WORDS = "saddle helmet pannier mudguard derailleur pedal bottle jersey lantern basket".split()


def exchanges(count=300):
    chance = random.Random(1)
    for number in range(count):
        thing, days = " ".join(chance.sample(_WORDS, 3)), chance.randint(10, 90)
        document = " ".join(f"The {thing} ships within {days} days from depot {d}." for d in "ABCD")
        stated = days + 100 * (number % 50 == 0)
        yield (
            number,
            f"When does my {thing} ship?",
            document,
            f"The {thing} ships in {stated} days.",
        )


@pytest.fixture
def init(cli, tmp_path):
    def run(rows, *options):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        result = cli("init", "in.jsonl", *options)
        assert result.returncode == 0, result.stderr
        return config.load(tmp_path / "judgewatch.yaml"), result.stdout

    return run


def test_it_proposes_a_mapping_slices_and_objectives_that_work(init, cli):
    rows = [
        {
            "event-id": f"e{n}",
            "ts": 1798884000 + n,
            "app": {"promptVersion": f"v{n % 2}", "route": ["faq", "sales", "returns"][n % 3]},
            "user": {"id": f"u{n % 5}", "email": f"p{n % 4}@postbox.net", "text": asked},
            "retrieval": {"hits": [{"doc_id": "kb-1", "chunk": document}]},
            "bot": {"text": answer, "latency_ms": 100 + n % 3},
        }
        for n, asked, document, answer in exchanges()
    ]
    written, report = init(rows)

    assert written.mapping.model_dump(exclude_unset=True) == {
        "question": "user.text",
        "answer": "bot.text",
        "context": "retrieval.hits",
        "id": '"event-id"',
        "user_id": "user.id",
        "timestamp": "ts",
    }
    assert written.slices == {"prompt_version": "app.promptVersion", "route": "app.route"}
    objectives = {name: each.objective for name, each in written.criteria.items()}
    assert objectives["invented_figures"] == 0.95  # 6 of 300 fail: the interval begins at 95.7%
    assert objectives.keys().isdisjoint(["secrets", "tool_calls"])
    assert "25% of the 60 that arrive" in report
    assert cli("score", "in.jsonl", "--gate").returncode == 0


@pytest.mark.parametrize(
    ("turn", "layout", "has_pattern"),
    [
        ("system", 'Use the <document> tags.\n<document id="kb-1">{}</document>', True),
        ("system", "Be brief.\n[kb-1] {}", True),
        ("system", "Be brief. Context:\n\nContext: {}", False),
        ("user", "{}", False),
    ],
)
def test_it_finds_sources_in_the_prompt(init, turn, layout, has_pattern):
    rows = [
        records.record(answer, asked, [{"role": "system", "content": layout.format(document)}])
        if turn == "system"
        else records.record(answer, f"{document}\n{asked}")
        for _, asked, document, answer in exchanges(100)
    ]
    written, report = init(rows)
    assert (written.sources.turn, bool(written.sources.pattern)) == (turn, has_pattern)
    assert "2 of 100 failed" in report


def test_instructions_alone_are_not_taken_for_sources(init):
    system = {"role": "system", "content": "Help with the shop's saddles and helmets. " * 20}
    rows = [records.record(answer, asked, [system]) for _, asked, _, answer in exchanges(100)]
    assert init(rows)[0].sources.turn is None


@pytest.mark.parametrize(
    ("wrap", "expression"),
    [
        (lambda pair: {"data": json.dumps(pair)}, "from_json(data)"),
        (
            lambda pair: {"call": {"req": pair["request"]}, "res": pair["response"]},
            "{request: call.req, response: res}",
        ),
    ],
)
def test_it_finds_a_known_format_in_an_envelope(init, wrap, expression):
    assert init([wrap(load("openai_chat/plain"))] * 3)[0].mapping.record == expression


def test_fields_with_no_telling_names_are_guessed_and_marked_so(init):
    written, report = init([{"f1": answer, "f2": asked} for _, asked, _, answer in exchanges(20)])
    assert (written.mapping.question, written.mapping.answer) == ("f2", "f1")
    assert "(a guess)" in report


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (
            lambda q, d, a: {"frage": q, "antwort": a, "quelle": d},
            {"question": "frage", "answer": "antwort", "context": "quelle"},
        ),
        (
            lambda q, d, a: {
                "llm.prompt": q,
                "llm.completion": a,
                "llm.model": "m",
                "rag_ctx": [d],
            },
            {
                "question": '"llm.prompt"',
                "answer": '"llm.completion"',
                "model": '"llm.model"',
                "context": "rag_ctx",
            },
        ),
        (
            lambda q, d, a: {"user": {"text": q}, "bot": {"text": a, "sources": ["kb-1"]}},
            {"question": "user.text", "answer": "bot.text"},
        ),
    ],
)
def test_it_tells_documents_from_the_question_and_from_their_ids(init, row, expected):
    written, _ = init([row(*texts) for _, *texts in exchanges(20)])
    assert written.mapping.model_dump(exclude_unset=True) == expected


def test_it_writes_a_valid_config_for_every_format_at_once(cli):
    assert cli("init", *SAMPLES, "--judge-model", "m").returncode == 0
    assert "judge m" in cli("check").stdout


def test_a_records_text_cannot_become_a_setting_or_leak(init, tmp_path):
    hostile = ["a\nstore: /x", "b\u2028name: y"]
    rows = [
        records.record(a, q, metadata={"arm": hostile[n % 2], "owner": f"p{n % 2}@postbox.net"})
        for n, q, _, a in exchanges(30)
    ]
    written, report = init(rows)
    assert (written.store, written.name, list(written.slices)) == (
        "judgewatch.db",
        "default",
        ["arm"],
    )
    assert "postbox" not in report + (tmp_path / "judgewatch.yaml").read_text()


def test_it_overwrites_nothing_and_says_why_it_cannot_read(cli, tmp_path):
    unread = cli("init", stdin='{"event": "page_view"}')
    assert unread.returncode == 2
    assert "its keys are: event" in unread.stderr
    (tmp_path / "judgewatch.yaml").write_text("broken: [")
    line = records.value("Hello.").decode()
    assert "pass --force" in cli("init", stdin=line).stderr
    assert cli("init", "--out", "-", stdin=line).stdout.startswith("# Written by")
    assert (tmp_path / "judgewatch.yaml").read_text() == "broken: ["
    assert cli("init", "--force", stdin=line).returncode == 0
