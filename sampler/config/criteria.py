"""The `criteria` section, and the scorers that it stands for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from sampler.config.problems import suggestion
from sampler.config.schema import Objective, Section
from scorers import CHECKS, Check
from scorers.judges import PRESETS, Question

_DEFAULT_OBJECTIVES = {"secrets": 1.0}


def _is_built_in(name: str) -> str:
    if name not in CHECKS and name not in PRESETS:
        raise ValueError(f"unknown criterion; {suggestion(name, [*CHECKS, *PRESETS])}")
    return name


CriterionName = Annotated[str, AfterValidator(_is_built_in)]


class CriterionSettings(Section):
    enabled: bool = True
    objective: Objective | None = None


@dataclass(frozen=True)
class Criterion:
    name: str
    scorer: Check | Question
    objective: float | None

    @property
    def is_judged(self) -> bool:
        return isinstance(self.scorer, Question)


def enabled_criteria(settings: dict[str, CriterionSettings]) -> list[Criterion]:
    """Checks first. Judges are included whether or not a judge model is named."""
    criteria = []
    for name in [*CHECKS, *PRESETS]:
        own = settings.get(name, CriterionSettings())
        if own.enabled:
            scorer = CHECKS[name]() if name in CHECKS else PRESETS[name]
            criteria.append(Criterion(name, scorer, own.objective or _DEFAULT_OBJECTIVES.get(name)))
    return criteria


def checks_of(criteria: Iterable[Criterion]) -> dict[str, Check]:
    return {c.name: c.scorer for c in criteria if isinstance(c.scorer, Check)}


def questions_of(criteria: Iterable[Criterion]) -> dict[str, Question]:
    return {c.name: c.scorer for c in criteria if isinstance(c.scorer, Question)}
