"""The commands that read files, or part of a topic, without touching the running monitor."""

from pathlib import Path
from typing import Annotated

import typer

from sampler.cli.options import (
    AsJson,
    Brokers,
    ConfigFile,
    Criteria,
    Gate,
    JudgeModel,
    JudgeUrl,
    Junit,
    Topics,
    is_gating,
    names_in,
    text,
)

reading = typer.Typer()

Files = Annotated[
    list[str] | None,
    typer.Argument(
        help="JSON Lines, JSON or OTLP protobuf, gzipped or not. Default, or -: stdin.",
        metavar="[FILE]...",
    ),
]
Since = Annotated[
    str | None, text("With a topic: from 2h ago, or from a time such as 2027-01-02T03:15Z.", "TIME")
]
Until = Annotated[str | None, text("With a topic: up to this time. Default: now.", "TIME")]
Latest = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="With a topic: only the last N records.")
]
RegistryUrl = Annotated[str | None, text("The Schema Registry, for Avro.", "URL")]


@reading.command()
def init(
    files: Files = None,
    bootstrap_servers: Brokers = None,
    topic: Topics = None,
    schema_registry: RegistryUrl = None,
    records: Annotated[int, typer.Option(min=1, metavar="N", help="How many to read.")] = 500,
    out: Annotated[str, text("Where to write; - for stdout.", "FILE")] = "judgewatch.yaml",
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is there.")] = False,
    config: Annotated[
        Path | None, text("A config that says how to connect.", "FILE", "-c", "--config")
    ] = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Look at recent records, and write a config that fits them."""
    from sampler.cli.init import write_config
    from sampler.cli.inputs import Wanted

    options = {
        "schema_registry.url": schema_registry,
        "judge.base_url": judge_url,
        "judge.model": judge_model,
    }
    wanted = Wanted(files or [], bootstrap_servers, topic)
    write_config(config, options, wanted, records, out, force=force)


@reading.command()
def inspect(
    files: Files = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
    bootstrap_servers: Brokers = None,
    topic: Topics = None,
    since: Since = None,
    until: Until = None,
    latest: Latest = None,
    schema_registry: RegistryUrl = None,
) -> None:
    """Show how records are read, unmasked. With --json, as native records."""
    from sampler.cli.inputs import Wanted
    from sampler.cli.inspect import inspect_records
    from sampler.config import load
    from sampler.decoding import Decoder

    wanted = Wanted(files or [], bootstrap_servers, topic, since, until, latest)
    settings = load(config, wanted.options | {"schema_registry.url": schema_registry})
    inspect_records(wanted.open(settings), Decoder(settings), as_json=as_json)


@reading.command()
def score(
    files: Files = None,
    config: ConfigFile = None,
    criteria: Criteria = None,
    out: Annotated[
        str | None, text("Write each verdict as JSON Lines; - for stdout.", "FILE")
    ] = None,
    bootstrap_servers: Brokers = None,
    topic: Topics = None,
    since: Since = None,
    until: Until = None,
    latest: Latest = None,
    schema_registry: RegistryUrl = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
    store: Annotated[
        str | None, text("Reuse and keep judges' verdicts in this store.", "URL")
    ] = None,
    gate: Gate = False,
    junit: Junit = None,
) -> None:
    """Score every record in files, or in part of a topic, with no sampling."""
    from sampler.cli.inputs import Wanted
    from sampler.cli.score import score_records

    wanted = Wanted(files or [], bootstrap_servers, topic, since, until, latest)
    options = wanted.options | {
        "schema_registry.url": schema_registry,
        "judge.base_url": judge_url,
        "judge.model": judge_model,
    }
    gating = is_gating(gate, junit)
    raise typer.Exit(
        score_records(wanted, config, options, names_in(criteria), out, store, junit, gate=gating)
    )
