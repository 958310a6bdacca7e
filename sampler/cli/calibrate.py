"""`judgewatch calibrate`"""

import codecs
import io
import json
import os
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sampler.calibration import anchors, label_records, label_sheets, measure, verdicts
from sampler.calibration.anchor_owners import with_owners
from sampler.calibration.caveats import caveats
from sampler.calibration.examples import Example
from sampler.calibration.page import as_html
from sampler.calibration.stored_labels import stored_examples
from sampler.cli.calibration_summary import print_summary
from sampler.cli.inputs import InputFiles
from sampler.cli.score import choose_criteria
from sampler.config import Config
from sampler.config.criteria import Criterion
from sampler.config.problems import suggestion
from sampler.errors import CannotRunError
from sampler.judging.panel import Panel
from sampler.scoring import Scoring
from sampler.sources.files import read_records
from sampler.store import calibrations
from sampler.store.database import Database
from sampler.trust import Calibration
from scorers.judges import Question

_LARGEST_FILE = 512 * 1024 * 1024


@dataclass
class Request:
    file: str | None
    criterion: str
    label: str | None
    recorded: str | None
    threshold: float | None
    is_random: bool
    saves: bool
    html: Path | None
    as_json: bool


def calibrate(config: Config, request: Request) -> None:
    _check(request)
    report: measure.Report = {"criterion": request.criterion, "version": None, "saved": False}
    if request.recorded:
        examples = _from_file(config, request)
        verdicts.use_recorded(examples, request.threshold)
        measurement = measure.compare(examples, is_random=request.is_random)
        judge = request.recorded
    else:
        [criterion] = choose_criteria(config, [request.criterion])
        # A rubric's questions are asked together here too, or it would be another judge.
        together = [c for c in config.active_criteria if c.call == criterion.call] or [criterion]
        scoring = Scoring(config.judge, together)
        version = report["version"] = scoring.panel.versions.get(criterion.name)
        examples = (
            _from_file(config, request)
            if request.file
            else stored_examples(config, criterion.name, version)
        )
        verdicts.score(examples, criterion, scoring)
        measurement = measure.compare(examples, is_random=request.is_random)
        judge = (criterion.model or "") if version else ""
        if version and request.saves:
            _save(config, criterion, scoring.panel, measurement)
            report["saved"] = True
    report |= {"judge": judge or None} | measure.report(
        measurement, examples, config.judge.min_kappa
    )
    report["warnings"] += caveats(judge, (str(e.record.get("model")) for e in examples))
    if request.html:
        # It quotes conversations, so only its owner can read it.
        with open(request.html, "w", encoding="utf-8", opener=partial(os.open, mode=0o600)) as page:
            page.write(as_html(report))
    if request.as_json:
        print(json.dumps(report, indent=2))
    else:
        print_summary(report)


def _check(request: Request) -> None:
    if not request.file and (request.recorded or request.label):
        raise CannotRunError("--recorded and --label are for a file of labels; name one")
    if request.threshold is not None and not request.recorded:
        raise CannotRunError(
            "--threshold is for --recorded scores; a scale has its own in the config"
        )
    if request.file and InputFiles([request.file]).includes(request.html or Path(os.devnull)):
        raise CannotRunError(f"--html would overwrite {request.file}")


def _from_file(config: Config, request: Request) -> list[Example]:
    name = "stdin" if request.file == "-" else str(request.file)
    with sys.stdin.buffer if request.file == "-" else Path(name).open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise CannotRunError(f"{name}: is over {_LARGEST_FILE >> 20} MiB; a few hundred labels do")
    is_json = data.removeprefix(codecs.BOM_UTF8).lstrip()[:1] in (b"{", b"[")
    if name.lower().endswith((".csv", ".tsv")) or not (
        is_json or name.lower().endswith((".json", ".jsonl"))
    ):
        return label_sheets.examples(
            name, data, request.label or request.criterion, request.recorded
        )
    rows = label_records.parse_all(read_records(name, io.BytesIO(data)))
    label = _label_name(config, request, label_records.names_under("labels", rows))
    recorded = label_records.names_under("recorded_judges", rows)
    if request.recorded and request.recorded not in recorded:
        known = suggestion(request.recorded, recorded) if recorded else "no row has recorded_judges"
        raise CannotRunError(f"--recorded: {name} has no verdicts of {request.recorded}; {known}")
    return list(label_records.examples(rows, label, request.recorded))


def _label_name(config: Config, request: Request, names: list[str]) -> str:
    """A file's only kind of label serves, unless it is plainly another criterion's."""
    wanted = request.label or request.criterion
    if same := [name for name in names if name.lower() == wanted.lower()]:
        return same[0]
    others = {c.name for c in config.enabled_criteria if wanted not in c.screens}
    if len(names) == 1 and names[0] not in others and not request.label:
        return names[0]
    found = f"choose from {', '.join(names)} with --label" if names else "no row has labels"
    raise CannotRunError(f"{request.file}: has no labels for {wanted}; {found}")


def _save(config: Config, criterion: Criterion, panel: Panel, found: measure.Measurement) -> None:
    assert isinstance(criterion.scorer, Question)
    now = time.time()
    labelled_at = max(each.example.labelled_at or now for each in found.compared)
    with closing(Database.for_writing(config.store, deployment=None)) as database:
        calibrations.note_names(database, panel.names_served(), now - 1)
        calibrations.save(
            database,
            criterion.name,
            panel.versions[criterion.name],
            Calibration(found.confusion, found.is_random, now, labelled_at),
            with_owners(database, anchors.choose(found.compared, criterion.scorer), found.compared),
        )
