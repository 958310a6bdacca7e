"""The `criteria` section, and the scorers that it stands for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from sampler.config.problems import BadConfigError, describe, suggestion
from sampler.config.schema import CommaSeparated, Objective
from sampler.config.section import Section
from scorers import CHECKS, Check
from scorers.checks import DEFAULT_CHECKS
from scorers.judges import DEFAULT_PRESETS, PRESETS, Question

Severity = Literal["critical", "warning"]
WORD_OVERLAP = "word_overlap"

# These only warn, unless the user sets the objective.
_DEFAULT_OBJECTIVES = {"secrets": 1.0}
_DEFAULT_SCREENS = {
    "hallucination": [
        "invented_figures",
        "invented_links",
        "citations",
        "empty_retrieval",
        "arithmetic",
        WORD_OVERLAP,
    ],
    "pii": ["pii_patterns"],
    "refusal": ["refusal_phrases"],
    "summary": ["invented_figures", WORD_OVERLAP],
    "complete": ["finished"],
    "tool_choice": ["tool_calls"],
}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_KINDS_OF_ANSWER = ("fail_when", "pass_when", "choices", "scale")


class CriterionSettings(Section):
    """Its other keys are the settings of its check or question."""

    model_config = ConfigDict(extra="allow")

    enabled: bool = Field(default=True, description="`false` turns the criterion off")
    objective: Objective | None = Field(
        default=None,
        description="the pass rate that you expect, as `0.95` or `95%`. Without one, the"
        " criterion is [held to its baseline](alerts.md#evidence). Only `secrets`"
        " has one by default: 1.0, as a warning",
    )
    severity: Annotated[Severity, BeforeValidator(lambda v: str(v).lower())] | None = Field(
        default=None, description="of its alerts: `critical` unless you say `warning`"
    )
    screens: Annotated[list[str], CommaSeparated] | None = Field(
        default=None,
        description="for a judge: the [checks that steer its sample](sampling.md#screens)",
    )
    check: str | None = Field(
        default=None, description="the [check](checks.md) that scores it, under a name of your own"
    )
    preset: str | None = Field(
        default=None,
        description="the [preset](judges.md#presets) that it starts from, under a name of your own",
    )
    model: str | None = Field(
        default=None, description="for a judge: another model than `judge.model`"
    )
    rubric: str | None = Field(
        default=None,
        description="for a judge: criteria with the same name here [share one"
        " call](judges.md#rubrics-and-models)",
    )


@dataclass(frozen=True)
class Criterion:
    name: str
    scorer: Check | Question
    objective: float | None = None
    model: str | None = None  # of its judge; None until one is named
    rubric: str | None = None
    severity: Severity = "critical"
    screens: tuple[str, ...] = ()  # checks whose failure makes a reply likelier to be judged

    @property
    def is_judged(self) -> bool:
        return isinstance(self.scorer, Question)

    @property
    def call(self) -> str:
        """Criteria with the same value are asked in one call."""
        return f"rubric {self.rubric}" if self.rubric else self.name


def enabled_criteria(
    settings: Mapping[str, CriterionSettings], model: str | None
) -> list[Criterion]:
    """Checks first. Judges are included whether or not a model is named for them."""
    criteria = []
    for name in dict.fromkeys([*DEFAULT_CHECKS, *DEFAULT_PRESETS, *settings]):
        own = settings.get(name, CriterionSettings())
        scorer = _scorer(name, own)  # even if it is off, so that a typo cannot leave one running
        if isinstance(scorer, Check) and (own.model or own.rubric or own.screens):
            raise BadConfigError(
                f"criteria.{name}: is a check, so it takes no model or rubric, nor screens"
            )
        if own.enabled:
            criteria.append(_criterion(name, scorer, own, model))
    _check_rubrics(criteria)
    _check_screens(settings, [*checks_of(criteria), WORD_OVERLAP])
    return sorted(criteria, key=lambda criterion: criterion.is_judged)


def _criterion(
    name: str, scorer: Check | Question, own: CriterionSettings, model: str | None
) -> Criterion:
    objective = own.objective or _DEFAULT_OBJECTIVES.get(name)
    severity = own.severity or ("critical" if objective == own.objective else "warning")
    screens = _DEFAULT_SCREENS.get(own.preset or name, []) if own.screens is None else own.screens
    return Criterion(
        name, scorer, objective, own.model or model, own.rubric, severity, tuple(screens)
    )


def _check_screens(settings: Mapping[str, CriterionSettings], known: list[str]) -> None:
    for name, own in settings.items():
        for screen in own.screens or []:
            if screen not in known:
                remedy = suggestion(screen, known)
                raise BadConfigError(
                    f"criteria.{name}.screens: {screen} is no running check; {remedy}"
                )


def _scorer(name: str, own: CriterionSettings) -> Check | Question:
    if not _NAME.fullmatch(name):
        raise BadConfigError(f"criteria.{name}: a name holds only letters, digits, '_' and '-'")
    values = {
        key: v for key, v in (own.model_extra or {}).items() if v is not None or key == "equals"
    }
    kind, inherited = _kind(name, own, values)
    try:
        return kind.model_validate(inherited | values)
    except ValidationError as error:
        also = CriterionSettings.model_fields
        raise BadConfigError(*describe(error, kind, ["criteria", name], also)) from None


def _kind(
    name: str, own: CriterionSettings, values: dict[str, Any]
) -> tuple[type[Check] | type[Question], dict[str, Any]]:
    """The scorer's class, and the settings that it starts from."""
    if own.check and own.preset:
        raise BadConfigError(f"criteria.{name}: has one scorer, so give check or preset, not both")
    for key, chosen, known in [("check", own.check, [*CHECKS]), ("preset", own.preset, [*PRESETS])]:
        if chosen and chosen not in known:
            raise BadConfigError(f"criteria.{name}.{key}: is unknown; {suggestion(chosen, known)}")
    if own.check or ("python" in values and not own.preset):
        return CHECKS[own.check or "python"], {}
    if preset := PRESETS.get(own.preset or name):
        inherited = preset.model_dump(exclude_unset=True)
        if "choices" in values or "scale" in values:
            inherited = {k: v for k, v in inherited.items() if k not in _KINDS_OF_ANSWER}
        if "fields" in values:
            inherited.pop("needs", None)
        return Question, inherited
    if "question" in values and name not in DEFAULT_CHECKS:
        return Question, {}
    if name in CHECKS:
        return CHECKS[name], {}
    raise BadConfigError(
        f"criteria.{name}: is not built in, so it needs a question, check, preset or python;"
        f" otherwise {suggestion(name, [*CHECKS, *PRESETS])}"
    )


def _check_rubrics(criteria: list[Criterion]) -> None:
    for members in calls_of(criteria):
        place = f"criteria.{members[-1].name}.rubric"
        if len({member.model for member in members}) > 1:
            raise BadConfigError(f"{place}: a rubric is one call, so give its criteria one model")
        if len({"reference" in q.fields for q in questions_of(members).values()}) > 1:
            raise BadConfigError(
                f"{place}: this would show the reference to criteria that do not list it;"
                " give those a rubric of their own"
            )


def checks_of(criteria: Iterable[Criterion]) -> dict[str, Check]:
    return {c.name: c.scorer for c in criteria if isinstance(c.scorer, Check)}


def questions_of(criteria: Iterable[Criterion]) -> dict[str, Question]:
    return {c.name: c.scorer for c in criteria if isinstance(c.scorer, Question)}


def calls_of(criteria: Iterable[Criterion]) -> list[list[Criterion]]:
    """The judged criteria, grouped by the call that they are asked in."""
    calls: dict[str, list[Criterion]] = {}
    for criterion in criteria:
        if criterion.is_judged:
            calls.setdefault(criterion.call, []).append(criterion)
    return list(calls.values())
