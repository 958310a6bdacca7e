from sampler.slices import MAX_SLICES
from tests.chaos import excess


def test_records_past_every_limit_get_their_fates_in_bounded_memory(broker, start_monitor, judge):
    topic = broker.create_topic()
    monitor = start_monitor(topic, *judge.options).wait_until_ready()

    for name, case in excess.cases(slice_values=20_000):
        fates = excess.feed(broker, topic, monitor, case)
        assert fates == {case.fate: len(case.values)}, name
        assert monitor.peak_megabytes() < excess.MOST_MEGABYTES, name

    assert len(monitor.metric("verdicts_total", by="prompt_version")) <= MAX_SLICES + 1
    assert monitor.get("/healthz")[0] == 200
