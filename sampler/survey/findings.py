"""Everything that a sample shows."""

from dataclasses import dataclass

from sampler.config import Config
from sampler.errors import CannotRunError
from sampler.formats.prompt_sources import PromptSources
from sampler.records import Record
from sampler.survey.budget import what_it_buys
from sampler.survey.criteria import Observed, observe
from sampler.survey.sample import Sample, read_sample
from sampler.survey.slices import Candidate, propose_slices
from sampler.survey.sources import FoundSources, find_sources


@dataclass
class Findings:
    sample: Sample
    sources: FoundSources
    slices: list[Candidate]
    other_slices: list[Candidate]
    criteria: list[Observed]
    budget: list[str]


def survey(records: list[Record], config: Config) -> Findings:
    if not records:
        raise CannotRunError("there are no records to learn from yet")
    sample = read_sample(records, config)
    if not sample.calls:
        fate = sample.counts.fates.most_common(1)[0][0]
        record, why = next(each for each in sample.skipped if each[1].fate is fate)
        raise CannotRunError(
            f"none of {len(records):,} records has a reply to score."
            f" Most are {fate}, like {record.name(0)}: {why.detail}"
        )
    conversations = [call.conversation for _, call in sample.calls]
    sources = find_sources(conversations)
    conversations = list(map(PromptSources(**sources.setting.model_dump()).marked, conversations))
    return Findings(
        sample,
        sources,
        *propose_slices(sample.calls),
        observe(config.enabled_criteria, conversations),
        what_it_buys(config, sample.calls),
    )
