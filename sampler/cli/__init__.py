"""The command line. Each command imports its work when it runs, so that --help is quick."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from sampler.cli.demo_traffic import traffic
from sampler.cli.options import (
    AsJson,
    Brokers,
    ConfigFile,
    Criteria,
    Gate,
    JudgeModel,
    JudgeUrl,
    Junit,
    Last,
    MetricsPort,
    Slices,
    Store,
    Topics,
    WebHost,
    WebPort,
    is_gating,
    names_in,
    text,
)
from sampler.cli.reading_commands import reading
from sampler.cli.store_commands import store_commands
from sampler.cli.trial_commands import trials
from sampler.errors import CannotRunError

app = typer.Typer(
    help="Monitor an LLM product from its Kafka topic: one pass rate per criterion.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600}


def _seconds(duration: str) -> float:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smh]?)", duration)):
        raise typer.BadParameter("should be seconds, or a time such as 30s, 5m or 1h")
    return float(match[1]) * _SECONDS_IN[match[2]]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"judgewatch {version('judgewatch')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    from sampler import logs

    logs.configure(as_json=context.invoked_subcommand in ("run", "serve"))


@app.command()
def demo(
    bootstrap_servers: Brokers = None,
    duration: Annotated[
        float | None,
        typer.Option(parser=_seconds, metavar="TIME", help="Stop after this long, as in 30 or 5m."),
    ] = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
    store: Store = None,
    metrics_port: MetricsPort = None,
    web_host: WebHost = None,
    web_port: WebPort = None,
) -> None:
    """Watch a criterion collapse in built-in traffic. Needs no broker or key."""
    from sampler.cli.demo import run_demo

    options = {
        "kafka.bootstrap_servers": bootstrap_servers,
        "judge.base_url": judge_url,
        "judge.model": judge_model,
        "store": store,
        "metrics.port": metrics_port,
        "web.host": web_host,
        "web.port": web_port,
    }
    run_demo(options, duration, through_kafka=bootstrap_servers is not None)


@app.command()
def run(
    config: ConfigFile = None,
    bootstrap_servers: Brokers = None,
    topic: Topics = None,
    from_beginning: Annotated[
        bool, typer.Option("--from-beginning", help="Start a new deployment at the oldest record.")
    ] = False,
    store: Store = None,
    metrics_port: MetricsPort = None,
    web_host: WebHost = None,
    web_port: WebPort = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Check every conversation on Kafka, judge a sample, and serve metrics and pages."""
    from sampler.cli.run import run_service

    options = {
        "kafka.bootstrap_servers": bootstrap_servers,
        "kafka.topics": topic or None,
        "kafka.from_beginning": from_beginning or None,
        "store": store,
        "metrics.port": metrics_port,
        "web.host": web_host,
        "web.port": web_port,
        "judge.base_url": judge_url,
        "judge.model": judge_model,
    }
    raise typer.Exit(run_service(config, options))


@app.command()
def serve(
    config: ConfigFile = None,
    store: Store = None,
    web_host: WebHost = None,
    web_port: WebPort = None,
) -> None:
    """Serve the drill-down alone, on an existing store."""
    from sampler.cli.serve import serve_store

    options = {"store": store, "web.host": web_host, "web.port": web_port, "web.enabled": True}
    raise typer.Exit(serve_store(config, options))


@app.command()
def status(
    config: ConfigFile = None,
    store: Store = None,
    last: Last = None,
    as_json: AsJson = False,
    gate: Gate = False,
    slices: Slices = None,
    criteria: Criteria = None,
    junit: Junit = None,
) -> None:
    """Show each criterion's state, worst first, and its totals from the store."""
    from sampler.cli.status import show_status

    if is_gating(gate, junit):
        from sampler.cli.status_gate import gate_traffic

        raise typer.Exit(
            gate_traffic(
                config, store, last, slices or [], names_in(criteria), junit, as_json=as_json
            )
        )
    if slices or criteria:
        raise CannotRunError("--slice and --criteria go with --gate")
    show_status(config, store, last, as_json=as_json)


@app.command()
def export(
    kind: Annotated[
        Literal["findings", "labels"],
        typer.Argument(
            help="Failing conversations, or labelled ones.", metavar="[findings|labels]"
        ),
    ] = "findings",
    out: Annotated[str, text("Where to write. Default, or -: stdout.", "FILE")] = "-",
    format_: Annotated[
        Literal["jsonl", "csv"] | None,
        text("Default: csv if --out ends in .csv, else jsonl.", "jsonl|csv", "--format"),
    ] = None,
    criteria: Criteria = None,
    slices: Slices = None,
    start: Annotated[str | None, text("As in 2027-01-02T03:15Z.", "TIME", "--from")] = None,
    end: Annotated[str | None, text("The end of the range.", "TIME", "--to")] = None,
    last: Last = None,
    outcome: Annotated[str | None, text("Of findings. Default: fail.", "NAME")] = None,
    origin: Annotated[
        Literal["review", "drill_down"] | None,
        text("Of labels. Only review's are unbiased.", "review|drill_down"),
    ] = None,
    config: ConfigFile = None,
    store: Store = None,
) -> None:
    """Write findings or labels from the store, as native records or CSV."""
    from sampler.cli.export import export_store

    options = [("from", start), ("to", end), ("last", last), ("outcome", outcome)]
    options += [("slice", each) for each in slices or ()]
    chosen = [(name, value) for name, value in options if value is not None]
    export_store(config, store, kind, out, format_, names_in(criteria), chosen, origin)


@app.command()
def check(
    config: ConfigFile = None,
    connect: Annotated[
        bool, typer.Option("--connect", help="Also try the broker, the store and the judge.")
    ] = False,
    bootstrap_servers: Brokers = None,
    topic: Topics = None,
    store: Store = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Validate the config, and show what it would run."""
    from sampler.cli.check import check_config

    options = {
        "kafka.bootstrap_servers": bootstrap_servers,
        "kafka.topics": topic or None,
        "store": store,
        "judge.base_url": judge_url,
        "judge.model": judge_model,
    }
    settings = check_config(config, options)
    if connect:
        from sampler.cli.connections import try_connections

        try_connections(settings)


@app.command()
def generate(
    folder: Annotated[Path, typer.Argument(help="Where to write them.", metavar="DIR")],
    config: ConfigFile = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Write alert rules, Alertmanager routing and Grafana dashboards for the config."""
    from sampler.cli.generate import generate_files

    generate_files(folder, config, {"judge.base_url": judge_url, "judge.model": judge_model})


app.add_typer(reading)
app.add_typer(trials)
app.add_typer(traffic)
app.add_typer(store_commands)


def main() -> None:
    try:
        app(prog_name="judgewatch")
    except (CannotRunError, OSError) as error:
        print(f"judgewatch: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        from scorers.verdict import describe_exception

        # A traceback could quote a conversation, and Python's own status would be 1.
        print(f"judgewatch: crashed with {describe_exception(error)}", file=sys.stderr)
        sys.exit(2)
