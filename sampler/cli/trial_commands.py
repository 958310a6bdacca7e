"""The commands that put a judge, or two sets of replies, on trial."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sampler.cli.options import AsJson, ConfigFile, JudgeModel, JudgeUrl, Store, names_in, text

trials = typer.Typer()

Recorded = Annotated[
    str | None, text("Call no judge: use this one's verdicts in pairwise rows.", "NAME")
]


@trials.command()
def calibrate(
    criterion: Annotated[str, text("The criterion to measure.", "NAME")],
    file: Annotated[
        str | None,
        typer.Argument(
            help="Labelled records or CSV. Default: the review queue.", metavar="[FILE]"
        ),
    ] = None,
    label: Annotated[
        str | None, text("The labels' key or column, if it is another.", "NAME")
    ] = None,
    recorded: Annotated[
        str | None, text("Measure these recorded verdicts; call no judge.", "NAME")
    ] = None,
    threshold: Annotated[float | None, text("The lowest recorded score that passes.", "N")] = None,
    not_random: Annotated[
        bool, typer.Option("--not-random", help="The rows were picked by hand or by verdict.")
    ] = False,
    no_save: Annotated[
        bool, typer.Option("--no-save", help="Leave the store's calibration as it is.")
    ] = False,
    html: Annotated[Path | None, text("Also write a report with plots.", "FILE")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
    store: Store = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Measure a judge or a check against people's labels."""
    from sampler.cli.calibrate import Request, calibrate
    from sampler.config import load

    options = {"store": store, "judge.base_url": judge_url, "judge.model": judge_model}
    request = Request(
        file, criterion, label, recorded, threshold, not not_random, not no_save, html, as_json
    )
    calibrate(load(config, options), request)


@trials.command()
def compare(
    a: Annotated[
        str, typer.Argument(help="Replies; or, alone, rows with both `a` and `b`.", metavar="A")
    ],
    b: Annotated[
        str | None, typer.Argument(help="Other replies to the same requests.", metavar="[B]")
    ] = None,
    criterion: Annotated[
        str | None, text("Compare on this judged criterion. Default: helpfulness.", "NAME")
    ] = None,
    pair_by: Annotated[
        Literal["request", "id"], text("What two rows share. Default: request.", "request|id")
    ] = "request",
    keep_formatting: Annotated[
        bool, typer.Option("--keep-formatting", help="Leave the replies' Markdown on.")
    ] = False,
    recorded: Recorded = None,
    config: ConfigFile = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
    as_json: AsJson = False,
) -> None:
    """Judge two files of replies pairwise, blind and in both orders."""
    from sampler.cli.compare import compare_files

    compare_files(
        [a] if b is None else [a, b],
        config,
        {"judge.base_url": judge_url, "judge.model": judge_model},
        criterion=criterion,
        recorded_name=recorded,
        pair_by=pair_by,
        keep_formatting=keep_formatting,
        as_json=as_json,
    )


@trials.command()
def audit(
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Records; - is stdin. Default: built-in probes.", metavar="[FILE]..."),
    ] = None,
    criteria: Annotated[
        list[str] | None,
        text("Only these, separated by commas.", "NAMES", "--criteria", "--criterion"),
    ] = None,
    label: Annotated[
        str | None, text("The key under `labels`, if it is not the criterion's name.", "NAME")
    ] = None,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most replies for each criterion.")
    ] = 100,
    recorded: Recorded = None,
    config: ConfigFile = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
    as_json: AsJson = False,
) -> None:
    """Measure a judge's biases, and say what to do about each."""
    from sampler.cli.audit import audit_judges

    audit_judges(
        files or [],
        config,
        {"judge.base_url": judge_url, "judge.model": judge_model},
        chosen=names_in(criteria),
        recorded_name=recorded,
        label=label,
        limit=limit,
        as_json=as_json,
    )
