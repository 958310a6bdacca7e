"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from sampler.errors import CannotRunError


def names_in(options: list[str] | None) -> list[str]:
    return [name for names in options or () for name in names.replace(",", " ").split()]


def is_gating(gate: bool, junit: Path | None) -> bool:
    if junit and not gate:
        raise CannotRunError("--junit goes with --gate")
    return gate


def text(help_: str, metavar: str, *names: str) -> object:
    return typer.Option(*names, help=help_, metavar=metavar)


ConfigFile = Annotated[
    Path | None,
    text("The config. Default: judgewatch.yaml, if there is one.", "FILE", "-c", "--config"),
]
Topics = Annotated[list[str] | None, text("A topic to read. May be repeated.", "NAME")]
Brokers = Annotated[str | None, text("Kafka brokers, separated by commas.", "HOST:PORT")]
Store = Annotated[str | None, text("A SQLite file, or a postgresql:// URL.", "URL")]
MetricsPort = Annotated[int | None, text("Port of /metrics, /healthz and /readyz.", "PORT")]
WebHost = Annotated[
    str | None, text("The drill-down's address. Any but loopback needs a token.", "HOST")
]
WebPort = Annotated[int | None, text("The drill-down's port. Default: 8750.", "PORT")]
Last = Annotated[str | None, text("The length of the range, as in 30m, 6h or 7d.", "TIME")]
JudgeUrl = Annotated[str | None, text("Base URL of an OpenAI-compatible server.", "URL")]
JudgeModel = Annotated[str | None, text("The judge model. Naming one turns judges on.", "NAME")]
Criteria = Annotated[list[str] | None, text("Only these, separated by commas.", "NAMES")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Gate = Annotated[
    bool, typer.Option("--gate", help="Exit 1 unless every objective is shown to be met.")
]
Junit = Annotated[Path | None, text("With --gate: write JUnit XML.", "FILE")]
Slices = Annotated[
    list[str] | None, text("Only this slice. May be repeated.", "LABEL=VALUE", "--slice")
]
