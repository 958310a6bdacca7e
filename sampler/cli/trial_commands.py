"""The commands that put a judge, or two sets of replies, on trial."""

from typing import Annotated, Literal

import typer

from sampler.cli import AsJson, ConfigFile, JudgeModel, JudgeUrl, _names, _text

trials = typer.Typer()

Recorded = Annotated[
    str | None, _text("Call no judge: use this one's verdicts in pairwise rows.", "NAME")
]


@trials.command()
def compare(
    a: Annotated[
        str, typer.Argument(help="Replies; or, alone, rows with both `a` and `b`.", metavar="A")
    ],
    b: Annotated[
        str | None, typer.Argument(help="Other replies to the same requests.", metavar="[B]")
    ] = None,
    criterion: Annotated[
        str | None, _text("Compare on this judged criterion. Default: helpfulness.", "NAME")
    ] = None,
    pair_by: Annotated[
        Literal["request", "id"], _text("What two rows share. Default: request.", "request|id")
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
        _text("Only these, separated by commas.", "NAMES", "--criteria", "--criterion"),
    ] = None,
    label: Annotated[
        str | None, _text("The key under `labels`, if it is not the criterion's name.", "NAME")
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
        chosen=_names(criteria),
        recorded_name=recorded,
        label=label,
        limit=limit,
        as_json=as_json,
    )
