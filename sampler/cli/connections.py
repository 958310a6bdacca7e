"""`judgewatch check --connect`"""

import asyncio
from collections.abc import Callable
from functools import partial

from sampler.cli import terminal
from sampler.cli.inputs import InputTopics
from sampler.config import Config
from sampler.config.criteria import Criterion
from sampler.counts import Counts
from sampler.decoding import Decoder
from sampler.errors import CannotRunError
from sampler.intake import calls_of
from sampler.judging.panel import Panel
from sampler.records import Fate, Unscorable
from sampler.sources import kafka_client
from sampler.sources.registry import Registry
from sampler.store.check import check_store
from sampler.text import printable
from scorers import Cause, Conversation

_RECORDS = 50
_QUESTION = Conversation.from_record(
    {
        "messages": [
            {"role": "user", "content": "How long do I have to return a helmet?"},
            {"role": "assistant", "content": "You have 30 days."},
        ],
        "context": ["Returns are accepted for 30 days."],
    }
)
_REMEDIES = {
    Cause.UNREACHABLE: "check judge.base_url, and that the server is up",
    Cause.UNAUTHORIZED: "put a valid key in the variable that judge.api_key_env names",
    Cause.REJECTED: "check judge.model and judge.base_url",
    Cause.TIMEOUT: "raise judge.timeout_seconds, or use a faster model",
    Cause.OUT_OF_TOKENS: "raise judge.max_tokens",
    Cause.UNPARSEABLE: "use a model and server that follow a JSON schema",
}


def try_connections(config: Config) -> None:
    """Tries them all, and then raises CannotRunError if any failed. It changes nothing."""
    tries: dict[str, Callable[[], str]] = {"Kafka": partial(_kafka, config)}
    if config.schema_registry.url:
        tries["Registry"] = Registry(config.schema_registry).describe
    tries["Store"] = partial(check_store, config)
    for model, criterion in {c.model: c for c in config.active_criteria if c.is_judged}.items():
        tries[f"Judge {model}"] = partial(_judge, config, criterion)
    out, failed = terminal.console(), []
    out.print()
    for name, attempt in tries.items():
        try:
            out.print(f"ok      {name}: {attempt()}", soft_wrap=True)
        except CannotRunError as error:
            failed.append(name)
            out.print(f"FAILED  {name}: {error}", style="red", soft_wrap=True)
    if failed:
        raise CannotRunError(f"cannot use: {', '.join(failed)}")


def _kafka(config: Config) -> str:
    latest = list(InputTopics(config, since=None, until=None, latest=_RECORDS))
    kafka_client.require_group(config.kafka, config.group_id)
    if not latest:
        return "the topic is there, and empty"
    counts, decoder = Counts(), Decoder(config)
    problems: dict[Fate, str] = {}
    for _, calls in calls_of(latest, decoder):
        counts.add_record(calls)
        problems |= {call.fate: call.detail for call in calls if isinstance(call, Unscorable)}
    found = f"the latest {terminal.describe_fates(counts)}"
    if not counts.fates[Fate.SCORED]:
        why = problems[counts.fates.most_common(1)[0][0]]
        raise CannotRunError(f"{found} ({why}). `judgewatch init` may find how to read them")
    return "; ".join([found, *decoder.doubts()])


def _judge(config: Config, criterion: Criterion) -> str:
    async def ask() -> str:
        async with Panel(config.judge, [criterion]) as panel:
            [judge] = panel.judges
            [verdict] = (await judge.ask(_QUESTION, [criterion.name])).values()
        if verdict.cause:
            remedy = _REMEDIES.get(verdict.cause)
            raise CannotRunError(f"{verdict.reason}; {remedy}" if remedy else verdict.reason)
        names = ", ".join(name for _, _, name in panel.names_served()) or "no name"
        return printable(f"gave a verdict on a made-up conversation, as {names}")

    return asyncio.run(ask())
