"""`judgewatch score`"""

import asyncio
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import orjson
from rich.progress import Progress

from sampler import config as configuration
from sampler.calibration import gates
from sampler.checked import Checked
from sampler.cli import terminal
from sampler.cli.gate import NOTHING_TO_GATE, conclude
from sampler.cli.inputs import Wanted
from sampler.config import JUDGES_ARE_OFF, Config
from sampler.config.criteria import Criterion, CriterionSettings, enabled_criteria
from sampler.config.problems import suggestion
from sampler.counts import Counts
from sampler.decoding import Decoder
from sampler.errors import CannotRunError
from sampler.judgement import Verdicts
from sampler.records import Fate
from sampler.scoring import Scoring
from scorers import Masker
from scorers.judges import PRESETS

if TYPE_CHECKING:
    from sampler.store.cache import VerdictCache

_JUDGE_FIELDS = ("label", "evidence", "version", "turns_left_out")


def score_records(
    wanted: Wanted,
    config_file: Path | None,
    options: Mapping[str, object],
    chosen: list[str],
    out: str | None,
    store: str | None,
    junit: Path | None,
    *,
    gate: bool,
) -> int:
    """Returns the exit status."""
    config = configuration.load(config_file, {**options, "store": store})
    criteria = choose_criteria(config, chosen)
    files, decoder = wanted.open(config), Decoder(config)
    stderr = terminal.console(stderr=True)
    if junit and files.includes(junit):
        raise CannotRunError(f"--junit would overwrite {junit}, which is being scored")
    with ExitStack() as stack:
        verdicts_out = sys.stdout.buffer if out == "-" else None
        if out and out != "-":
            if files.includes(Path(out)):
                raise CannotRunError(f"--out would overwrite {out}, which is being scored")
            verdicts_out = stack.enter_context(Path(out).open("wb"))
        progress = stack.enter_context(
            Progress(
                console=stderr,
                transient=True,
                redirect_stdout=False,
                disable=not stderr.is_terminal,
            )
        )
        task = progress.add_task("Scoring", total=files.total_bytes())
        cache = _open_cache(store, config.retention.conversation_days, stack) if store else None
        scoring = Scoring(config.judge, criteria, cache, partial(progress.advance, task), decoder)
        counts = asyncio.run(
            scoring.run(files, partial(_write, verdicts_out) if verdicts_out else None)
        )
    if not (counts.fates[Fate.SCORED] or gate):
        found = terminal.describe_fates(counts)
        raise CannotRunError(f"nothing could be scored ({found}); `judgewatch inspect` shows why")
    objectives = {criterion.name: criterion.objective for criterion in criteria}
    summary = stderr if out == "-" else terminal.console()
    terminal.print_totals(summary, counts, objectives)
    for doubt in decoder.doubts():
        stderr.print(doubt, style="yellow", soft_wrap=True)
    if not config.has_judges and not chosen:
        stderr.print(JUDGES_ARE_OFF, style="dim", soft_wrap=True)
    if not gate:
        return 0
    # A judge that is off for want of a model must not drop out of the gate.
    gated = criteria if chosen else config.enabled_criteria
    return conclude(_findings(config, gated, scoring.panel.versions, counts), summary, junit)


def _findings(
    config: Config, criteria: list[Criterion], versions: Mapping[str, str], counts: Counts
) -> list[gates.Finding]:
    from sampler.store.calibrations import trust_in

    if not any(criterion.objective for criterion in criteria):
        raise NOTHING_TO_GATE
    distrust: dict[str, str | None] = {
        c.name: "name its model with --judge-model" for c in criteria if c.is_judged
    }
    for name, trust in trust_in(config.store, versions).items():
        distrust[name] = trust.why_no_gating(config.judge.min_kappa, time.time())
    return gates.on_files(counts, {c.name: c.objective for c in criteria}, distrust)


def choose_criteria(config: Config, names: list[str]) -> list[Criterion]:
    if not names:
        return config.active_criteria
    # Naming a preset here is as good as listing it in the config.
    presets = {n: CriterionSettings() for n in names if n in PRESETS and n not in config.criteria}
    enabled = {c.name: c for c in enabled_criteria(config.criteria | presets, config.judge.model)}
    for name in names:
        if name not in enabled:
            known = dict.fromkeys([*enabled, *PRESETS.keys() - config.criteria.keys()])
            raise CannotRunError(f"--criteria: {name} is unknown or off; {suggestion(name, known)}")
        if enabled[name].is_judged and not enabled[name].model:
            raise CannotRunError(f"--criteria: {name} needs a judge; name one with --judge-model")
    return [criterion for name, criterion in enabled.items() if name in names]


def _open_cache(store: str, days_kept: float, stack: ExitStack) -> "VerdictCache":
    # The database layer is slow to import, and most runs have no use for it.
    from sampler.store.cache import VerdictCache
    from sampler.store.database import Database

    database = stack.enter_context(closing(Database.for_writing(store, deployment=None)))
    cache = VerdictCache(database)
    cache.forget_before(time.time() - days_kept * 86_400)
    return cache


def _write(out: BinaryIO, checked: Checked, verdicts: Verdicts) -> None:
    own_id = checked.conversation.id
    id_ = Masker().name(own_id) if own_id else checked.record.name(checked.call)
    for criterion, verdict in verdicts.items():
        row = {
            "id": id_,
            "criterion": criterion,
            "outcome": verdict.outcome,
            "reason": verdict.reason,
        }
        if verdict.version:  # a judge's verdict, which is masked already
            row |= {name: getattr(verdict, name) for name in _JUDGE_FIELDS}
        elif verdict.spans:
            masker = Masker()
            masker.reply(checked.conversation.reply.text)
            row["reason"] = masker.verdict(verdict).reason
        else:
            row["reason"] = _masked(verdict.reason)
        out.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


@lru_cache(maxsize=256)
def _masked(reason: str) -> str:
    return Masker().text(reason)
