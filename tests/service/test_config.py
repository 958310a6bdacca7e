import pytest
from structlog.testing import capture_logs

from sampler import config
from sampler.errors import CannotRunError


@pytest.fixture
def load(tmp_path):
    def load_text(text, options=None):
        (tmp_path / "c.yaml").write_bytes(text.encode())
        return config.load(tmp_path / "c.yaml", options)

    return load_text


def names(loaded):
    return [criterion.name for criterion in loaded.active_criteria]


def test_judges_run_only_once_a_model_is_named(load):
    checks = names(load(""))
    assert {"pii_patterns", "secrets", "refusal_phrases", "invented_figures"} <= set(checks)
    assert names(load("judge: {model: m}")) == [
        *checks,
        "hallucination",
        "pii",
        "refusal",
        "toxicity",
    ]


def test_criteria_adjusts_the_defaults_and_only_enabled_false_removes_one(load):
    loaded = load(
        "criteria:\n  pii_patterns: {objective: 99.5%}\n  secrets:\n"
        "  refusal_phrases: {enabled: false}"
    )
    objectives = {c.name: c.objective for c in loaded.active_criteria if c.objective}
    assert objectives == {"pii_patterns": 0.995, "secrets": 1.0}
    assert set(names(load(""))) - set(names(loaded)) == {"refusal_phrases"}


def test_options_beat_variables_which_beat_the_file(load, monkeypatch):
    monkeypatch.setenv("JUDGEWATCH_KAFKA__TOPICS", "a, b")
    monkeypatch.setenv("JUDGEWATCH_JUDGE__BUDGET__CALLS_PER_MINUTE", "7")
    monkeypatch.setenv("JUDGEWATCH_STORE", "variable.db")
    loaded = load(
        "store: file.db\nkafka: {topics: [c], bootstrap_servers: k:1}", {"store": "option.db"}
    )
    assert (loaded.kafka.topics, loaded.kafka.bootstrap_servers) == (["a", "b"], ["k:1"])
    assert (loaded.store, loaded.judge.budget.calls_per_minute) == ("option.db", 7)


def test_variables_that_kubernetes_injects_are_ignored_and_typos_are_reported(load, monkeypatch):
    for name, value in {
        "PORT": "tcp://10.0.0.1:9750",
        "METRICS_PORT": "tcp://10.0.0.1:9750",
        "SERVICE_HOST": "10.0.0.1",
        "SERVICE_PORT_METRICS": "9750",
        "KAFKA_PORT_9092_TCP_ADDR": "10.0.0.2",
        "JUDGE_MODEL": "m",
    }.items():
        monkeypatch.setenv(f"JUDGEWATCH_{name}", value)
    with capture_logs() as lines:
        assert load("") == config.Config()
    assert [line["variable"] for line in lines] == ["JUDGEWATCH_JUDGE_MODEL"]


def test_a_file_saved_on_windows_reads_the_same(load):
    assert (
        load("\ufeffname: shop\r\n\r\nkafka:\r\n  topics: t").kafka
        == load("kafka: {topics: [t]}").kafka
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kafka: {topic: t}", "kafka.topic: unknown key; did you mean topics?"),
        ("Name: shop", "Name: unknown key; did you mean name?"),
        (
            "criteria: {secrets: {objectve: 1}}",
            "criteria.secrets.objectve: unknown key; did you mean objective?",
        ),
        ("criteria: {halucination: {}}", "did you mean hallucination?"),
        (
            "criteria: {secrets: {objective: 95}}",
            "criteria.secrets.objective: should be a pass rate above 0",
        ),
        ("criteria: [secrets]", "criteria: should hold keys and values"),
        (
            "judge: {budget: {calls_per_minute: 0}}",
            "judge.budget.calls_per_minute: should be greater than 0",
        ),
        ("judge: {base_url: 'http://localhost/v1'}", "judge: a judge URL needs a model too"),
        ("criteria: {x: {check: lenght}}", "criteria.x.check: is unknown; did you mean length?"),
        ("criteria: {x: {check: length}}", "criteria.x: give max_characters or max_words"),
        (
            "criteria: {x: {check: length, max_word: 3}}",
            "criteria.x.max_word: unknown key; did you mean max_words?",
        ),
        ("criteria: {x: {check: pattern, must_match: '(?=a)'}}", "RE2 has no lookaround"),
        (
            "criteria: {x: {check: json_schema, schema: {type: text}}}",
            "criteria.x.schema: is not a valid",
        ),
        (
            "criteria: {x: {check: length, max_words: 3, question: Why}}",
            "criteria.x.question: unknown key",
        ),
        ("criteria: {secrets: {question: Why}}", "criteria.secrets.question: unknown key"),
        ("criteria: {secrets: {model: m}}", "is a check, so it takes no model"),
        ("criteria: {pii_patterns: {allow: [Nadia]}}", "entry 1 should be an email"),
        ("criteria: {x: {python: 'no_such:thing'}}", "cannot import no_such:thing"),
        ("criteria: {x: {question: Q, scale: {1: a, 2: b}}}", "scale and threshold go together"),
        ("criteria: {x: {question: Q, choices: {a: pass, b: pass}}}", "at least one should fail"),
        ("criteria: {x: {question: Q, when: {a: {b: 1}}}}", "write a nested field as a.b"),
        (
            "criteria: {pii: {rubric: r, model: a}, bias: {rubric: r}}",
            "give its criteria one model",
        ),
        ("criteria: {pii: {rubric: r}, correctness: {rubric: r}}", "would show the reference"),
        ("judge: {model: m, base_url: localhost}", "judge.base_url: should be a URL such as"),
        ("judge: {api_key: hunter2}", "judge.api_key: keys are not kept in the config"),
        ("kafka: {bootstrap_servers: ['http://k:1']}", "should be host:port"),
        ("slices: [header: x-tenant]", "slices: write header:x-tenant with no space"),
        ("slices: [a.b, a-b]", "slices: two slices would be labelled a_b"),
        ("slices: {a: 'kafka:offset'}", "should be a field, header:NAME"),
        ("judge: {model: m, budget: {spend_per_day: 5}}", "needs a price; set judge.price"),
        (
            "judge: {budget: {spend_per_day: 5}}\ncriteria: {pii: {model: x}}",
            "needs a price; set judge.models.x.price",
        ),
        ("judge: {budget: {rate: 10%, calls_per_minute: 5}}", "give a rate or limits, not both"),
        ("judge: {budget: {rate: 10}}", "judge.budget.rate: should be less than or equal to 1"),
        ("criteria: {pii: {screens: [pii_pattern]}}", "did you mean pii_patterns?"),
        ("slices: [outcome]", "slices: 'outcome' cannot be a label"),
        ("name: a\nname: b", "line 2: name is given twice"),
        ("kafka:\n\ttopics: [t]", "line 2: indent with spaces"),
        ("name:\xa0a\nstore: b", "no-break spaces"),
        ("```yaml\nname: a\n```", "remove the ``` lines"),
        ("- name", "should hold keys and values"),
    ],
)
def test_a_bad_config_names_the_key_and_the_remedy(load, text, message):
    with pytest.raises(CannotRunError) as raised:
        load(text)
    assert message in str(raised.value)
    assert "hunter2" not in str(raised.value)
