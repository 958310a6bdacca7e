"""`judgewatch score`"""

import asyncio
import sys
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from typing import BinaryIO

import orjson
from rich.progress import Progress

from sampler import config as configuration
from sampler.cli import terminal
from sampler.cli.inputs import InputFiles
from sampler.config import JUDGES_ARE_OFF, Config
from sampler.config.criteria import Criterion
from sampler.config.problems import suggestion
from sampler.counts import Counts, TallyKey
from sampler.errors import CannotRunError
from sampler.judging.panel import Panel
from sampler.pipeline import Checked, Kept, Pipeline
from sampler.records import Fate
from sampler.sampling import Everything
from sampler.sources.files import in_batches
from scorers import Masker, Outcome


def score_files(
    names: list[str],
    config_file: Path | None,
    options: Mapping[str, object],
    chosen: list[str],
    out: str | None,
) -> None:
    config = configuration.load(config_file, options)
    criteria = _choose(config, chosen)
    files = InputFiles(names)
    stderr = terminal.console(stderr=True)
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
        scoring = _Scoring(
            config, criteria, verdicts_out, lambda size: progress.advance(task, size)
        )
        counts = asyncio.run(scoring.run(files))
    if not counts.fates[Fate.SCORED]:
        found = terminal.describe_fates(counts.fates)
        raise CannotRunError(f"nothing could be scored ({found}); `judgewatch inspect` shows why")
    objectives = {criterion.name: criterion.objective for criterion in criteria}
    terminal.print_totals(stderr if out == "-" else terminal.console(), counts, objectives)
    if not config.judge.model and not chosen:
        stderr.print(JUDGES_ARE_OFF, style="dim", soft_wrap=True)


def _choose(config: Config, chosen: list[str]) -> list[Criterion]:
    names = [name.lower() for names in chosen for name in names.replace(",", " ").split()]
    if not names:
        return config.active_criteria
    enabled = {criterion.name: criterion for criterion in config.enabled_criteria}
    for name in names:
        if name not in enabled:
            raise CannotRunError(
                f"--criteria: {name} is unknown or off; {suggestion(name, enabled)}"
            )
        if enabled[name].is_judged and not config.judge.model:
            raise CannotRunError(f"--criteria: {name} needs a judge; name one with --judge-model")
    return [criterion for name, criterion in enabled.items() if name in names]


class _Scoring:
    """The service's pipeline and judges, with every reply sampled and nothing stored."""

    def __init__(
        self,
        config: Config,
        criteria: list[Criterion],
        out: BinaryIO | None,
        advance: Callable[[int], None],
    ) -> None:
        self._pipeline = Pipeline(criteria, slices=[], sampler=Everything(), examples_per_minute=0)
        self._panel = Panel(config.judge, criteria) if any(c.is_judged for c in criteria) else None
        self._out = out
        self._advance = advance
        self._counts = Counts()

    async def run(self, files: InputFiles) -> Counts:
        async with self._panel or AsyncExitStack():
            for batch in in_batches(files):
                every: list[Checked] = []
                processed = self._pipeline.process(batch, every if self._out else None)
                self._counts.merge(processed.counts)
                size = sum(len(record.value or b"") for record in batch.records)
                share = size // max(1, len(processed.kept))
                await asyncio.gather(*(self._judge(kept, share) for kept in processed.kept))
                await asyncio.sleep(0)  # lets Ctrl-C in
                self._advance(size - share * len(processed.kept))
                if self._out:
                    self._out.write(b"".join(map(self._lines, every)))
        return self._counts

    async def _judge(self, kept: Kept, size: int) -> None:
        assert self._panel
        judgement = await self._panel.judge(kept.masked, kept.probabilities)
        for criterion, verdict in judgement.verdicts.items():
            kept.checked.verdicts[self._pipeline.criteria.index(criterion)] = verdict
            self._counts.tallies[TallyKey(0, "", criterion, verdict.outcome, verdict.cause)].add()
        self._advance(size)

    def _lines(self, checked: Checked) -> bytes:
        masker, record = Masker(), checked.record
        own_id = checked.conversation.id
        id_ = masker.name(own_id) if own_id else f"{record.topic}:{record.offset}"
        return b"".join(
            orjson.dumps(
                {
                    "id": id_,
                    "criterion": criterion,
                    "outcome": verdict.outcome,
                    "reason": masker.text(verdict.reason)
                    if verdict.outcome is Outcome.FAIL
                    else verdict.reason,
                },
                option=orjson.OPT_APPEND_NEWLINE,
            )
            for criterion, verdict in zip(self._pipeline.criteria, checked.verdicts, strict=True)
            if verdict
        )
