"""What /metrics sends, read back by prometheus_client's parser."""

import gzip
import urllib.request
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from sampler import config
from sampler.counts import Counts, TallyKey
from sampler.monitoring.families import Families, exposition
from sampler.monitoring.metrics import Metrics
from sampler.monitoring.server import MonitoringServer
from scorers import Outcome

VALUES = st.text(st.sampled_from('\\"\n{},= #né字')) | st.text(st.characters(codec="utf-8"))


@given(st.dictionaries(st.sampled_from(["model", "a", "zone"]), VALUES), st.integers(0, 999))
def test_a_written_family_is_what_the_library_would_write(labels, quarters):
    new, value = Families("shop"), quarters / 4
    for kind in ("counter", "gauge"):
        written = new.written(kind, "it", "Help.", [(new.label_text(labels), value)])
        by_library = getattr(new, kind)("it", "Help.", [(labels, value)])
        assert exposition([written]) == exposition([by_library])


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_a_scrape_has_every_series_of_a_slice_even_for_a_criterion_that_is_gone(encoding):
    loaded = config.build({"slices": "model"}, {})
    metrics, counts = Metrics(loaded), Counts()
    counts.tallies[TallyKey(0, r'{"model":"a\"b\\"}', "gone", Outcome.PASS)].add(3, weight=1e9)
    metrics.observe(counts)
    with closing(MonitoringServer("127.0.0.1", 0, metrics, {})) as server:
        url = f"http://127.0.0.1:{server.server_port}/metrics"
        request = urllib.request.Request(url, headers={"Accept-Encoding": encoding})
        with urllib.request.urlopen(request) as response:
            body, headers = response.read(), response.headers
    assert headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert headers.get("Content-Encoding", "identity") == encoding
    text = (gzip.decompress(body) if encoding == "gzip" else body).decode()
    families = {family.name: family for family in text_string_to_metric_families(text)}
    samples = families["judgewatch_verdict_weight_squared"].samples
    assert len(samples) == len(Outcome) * (len(loaded.active_criteria) + 1)
    assert [(s.labels["criterion"], s.labels["model"], s.value) for s in samples if s.value] == [
        ("gone", 'a"b\\', 3e18)
    ]
    assert "process_cpu_seconds" in families
