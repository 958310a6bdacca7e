"""Reads a sample of records, with a proposed mapping if no format fits most of them."""

from collections import Counter
from dataclasses import dataclass, field

from sampler import formats
from sampler.config import Config
from sampler.config.reading import Mapping
from sampler.counts import Counts
from sampler.decoding import Decoder
from sampler.formats.format import Call
from sampler.intake import calls_of
from sampler.records import Fate, Record, Unscorable, fate_of_record
from sampler.survey.mapping import Proposal, propose_mapping

_WORTH_A_MAPPING = 0.2  # of the records
_MAY_NEED_MAPPING = (Fate.UNKNOWN_FORMAT, Fate.INVALID, Fate.NO_REPLY)


@dataclass
class Sample:
    calls: list[tuple[Record, Call]] = field(default_factory=list)
    skipped: list[tuple[Record, Unscorable]] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)
    formats: Counter[str] = field(default_factory=Counter)
    proposal: Proposal | None = None


def read_sample(records: list[Record], config: Config) -> Sample:
    sample = _read(records, config)
    unread = [formats.parse(r.value) for r, why in sample.skipped if why.fate in _MAY_NEED_MAPPING]
    objects = [each for each in unread if isinstance(each, dict)]
    if len(objects) < _WORTH_A_MAPPING * len(records) or not (found := propose_mapping(objects)):
        return sample
    mapping = Mapping.model_validate(found.expressions)
    mapped = _read(records, config.model_copy(update={"mapping": mapping}))
    mapped.proposal = found
    return mapped if len(mapped.calls) > len(sample.calls) else sample


def _read(records: list[Record], config: Config) -> Sample:
    sample, decoder = Sample(), Decoder(config)
    for record, calls in calls_of(records, decoder):
        sample.counts.add_record(calls)
        if fate_of_record(calls) is Fate.SCORED:
            sample.formats[decoder.format_of(record)] += 1
        for call in calls:
            if isinstance(call, Unscorable):
                sample.skipped.append((record, call))
            else:
                sample.calls.append((record, call))
    return sample
