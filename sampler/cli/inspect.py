"""`judgewatch inspect`"""

import sys
from collections import Counter
from collections.abc import Iterator

import orjson

from sampler.cli import terminal
from sampler.cli.inputs import InputFiles
from sampler.errors import CannotRunError
from sampler.formats import decode
from sampler.records import Fate, Unscorable
from scorers import Conversation

_LONGEST_LINE = 200


def inspect_files(names: list[str], *, as_json: bool) -> None:
    # With --json, stdout holds native records alone, so that it can be scored or produced as it is.
    notes = sys.stderr if as_json else sys.stdout
    fates: Counter[Fate] = Counter()
    for record in InputFiles(names):
        decoded = decode(record.value)
        place = f"{record.topic}:{record.offset}"
        if isinstance(decoded, Unscorable):
            fates[decoded.fate] += 1
            print(f"{place}  {decoded.fate}: {decoded.detail}", file=notes)
            continue
        fates[Fate.SCORED] += 1
        if as_json:
            sys.stdout.buffer.write(
                orjson.dumps(decoded.to_record(), option=orjson.OPT_APPEND_NEWLINE)
            )
        else:
            rows = (f"  {label:<14}{_excerpt(text)}" for label, text in _rows(decoded))
            print(place, *rows, "", sep="\n")
    if not fates:
        raise CannotRunError("there are no records to inspect")
    print(terminal.describe_fates(fates), file=notes)


def _rows(conversation: Conversation) -> Iterator[tuple[str, str]]:
    for name in ("id", "timestamp", "model", "session_id", "finish_reason"):
        if value := getattr(conversation, name):
            yield name, str(value)
    if conversation.metadata:
        yield "metadata", orjson.dumps(conversation.metadata).decode()
    if conversation.context == []:
        yield "context", "(retrieval found nothing)"
    for document in conversation.context or ():
        yield "context", f"[{document.id}] {document.text}" if document.id else document.text
    for message in conversation.messages:
        if message.text or not message.tool_calls:
            yield "reply" if message is conversation.reply else message.role, message.text
        for call in message.tool_calls or ():
            yield "tool call", f"{call.function.name} {call.function.arguments}"


def _excerpt(text: str) -> str:
    more = len(text) - _LONGEST_LINE
    return terminal.printable(text[:_LONGEST_LINE]) + (f"... ({more:,} more)" if more > 0 else "")
