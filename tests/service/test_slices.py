import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from sampler import config
from sampler.monitoring.families import Families, exposition
from sampler.monitoring.slice_series import SliceSeries
from sampler.pipeline import Pipeline
from sampler.records import Batch, Record
from sampler.sampling import FlatRate
from sampler.slices import MAX_SLICES
from tests import records
from tests.service.clock import Clock


class Slicing:
    def __init__(self, slices="version"):
        self.clock, loaded = Clock(), config.build({"slices": slices}, {})
        self._pipeline = Pipeline(
            loaded.active_criteria,
            slices=loaded.slices,
            sampler=FlatRate(1),
            examples_per_minute=0,
            clock=self.clock,
        )
        self.series = SliceSeries(Families("d"), loaded, self.clock)

    def labels(self, value, key=None, headers=()):
        counts = self._pipeline.process(
            Batch([Record("chat", 0, 0, None, value, key, headers)])
        ).counts
        self.series.observe(counts)
        return json.loads(next(iter(counts.tallies)).slice)

    def version(self, version):
        return self.labels(records.value("Hi", metadata={"version": version}))["version"]

    def exported(self, metric="judgewatch_verdicts"):
        families = text_string_to_metric_families(exposition(self.series.collect()).decode())
        [family] = [family for family in families if family.name == metric]
        return {sample.labels["version"]: sample.value for sample in family.samples}


def test_labels_come_from_any_field_a_header_the_key_or_the_topic():
    slices = [
        "model",
        "tenant",
        "metadata.ab.arm",
        "Header:X-Region",
        "kafka:key",
        {"feed": "kafka:topic"},
        "nowhere",
    ]
    value = records.value("Hi", model="m-1", tenant=7, metadata={"ab": {"arm": True}})
    headers = [("x-region", b"old"), ("X-REGION", "zürich".encode()), ("other", None)]
    assert Slicing(slices).labels(value, b"k\xff\n1", headers) == {
        "model": "m-1",
        "tenant": "7",
        "ab_arm": "true",
        "X_Region": "zürich",
        "key": "k\ufffd 1",
        "feed": "chat",
        "nowhere": "",
    }


def test_a_label_can_come_from_the_envelope_of_a_format():
    pair = records.as_openai_pair(records.record("Hi", id="c", metadata={}))
    pair["request"]["temperature"] = 0.7
    assert Slicing({"heat": "request.temperature"}).labels(json.dumps(pair).encode()) == {
        "heat": "0.7"
    }


@pytest.mark.parametrize("secret", [records.EMAIL, records.CARD, records.API_KEY])
def test_keys_and_headers_are_masked_and_bounded(secret):
    text = f"{'x' * 50} {secret} {'y' * 500}".encode()
    labels = Slicing(["kafka:key", "header:h"]).labels(records.value("Hi"), text, [("h", text)])
    assert all(len(value) == 64 and secret[:6] not in value for value in labels.values())


def test_a_field_too_deep_to_write_out_blocks_nothing():
    value = records.value("Hi")[:-1] + b', "version": ' + b"[" * 500 + b"]" * 500 + b"}"
    assert Slicing().labels(value) == {"version": "(other)"}


def test_the_thousandth_prompt_version_gets_its_own_series():
    slicing = Slicing()
    for number in range(1000):
        slicing.clock.now += 60
        assert slicing.version(f"v{number}") == f"v{number}"
        assert slicing.version("steady") == "steady"
    assert {"steady", "v999"} <= slicing.exported().keys()
    assert len(slicing.exported()) <= MAX_SLICES + 1


def test_a_flood_of_values_does_not_push_out_slices_that_are_in_use():
    slicing = Slicing()
    for number in range(2000):
        slicing.clock.now += 0.1
        assert slicing.version("steady") == "steady"
        assert slicing.version(number) == (str(number) if number < MAX_SLICES - 1 else "(other)")
    assert len(slicing.exported()) == MAX_SLICES + 1


def test_idle_series_are_retired():
    slicing = Slicing()
    slicing.version("old")
    slicing.clock.now += 5 * 3600
    slicing.version("new")
    assert slicing.exported().keys() == {"old", "new"}
    slicing.clock.now += 2 * 3600
    assert slicing.exported().keys() == {"new"}


def test_late_failures_export_their_delay_and_strict_ones_their_time():
    slicing = Slicing()
    written = slicing.clock.now - 3600
    slicing.labels(records.value(records.API_KEY, timestamp=written, metadata={"version": "v"}))
    assert slicing.exported("judgewatch_verdict_delay_seconds") == {
        "v": pytest.approx(3600, abs=60)
    }
    assert slicing.exported("judgewatch_last_failure_timestamp_seconds") == {"v": slicing.clock.now}
