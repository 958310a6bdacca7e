"""`judgewatch inspect`"""

import sys
from collections.abc import Iterable, Iterator

import orjson

from sampler.cli import terminal
from sampler.counts import Counts
from sampler.decoding import Decoder
from sampler.errors import CannotRunError
from sampler.intake import calls_of
from sampler.records import Record, Unscorable
from sampler.text import printable
from scorers import Conversation

_LONGEST_LINE = 200


def inspect_records(records: Iterable[Record], decoder: Decoder, *, as_json: bool) -> None:
    # With --json, stdout holds native records alone, so that it can be scored or produced as it is.
    notes = sys.stderr if as_json else sys.stdout
    counts = Counts()
    for record, calls in calls_of(records, decoder):
        counts.add_record(calls)
        for place, call in enumerate(calls):
            name = record.name(place)
            if isinstance(call, Unscorable):
                print(f"{name}  {call.fate}: {call.detail}", file=notes)
            elif as_json:
                native = call.conversation.to_record()
                sys.stdout.buffer.write(orjson.dumps(native, option=orjson.OPT_APPEND_NEWLINE))
            else:
                rows = (
                    f"  {label:<14}{_excerpt(text)}" for label, text in _rows(call.conversation)
                )
                print(name, *rows, "", sep="\n")
    if not counts.records:
        raise CannotRunError("there are no records to inspect")
    print(*decoder.doubts(), terminal.describe_fates(counts), sep="\n", file=notes)


def _rows(conversation: Conversation) -> Iterator[tuple[str, str]]:
    for name in ("id", "timestamp", "model", "session_id", "finish_reason"):
        if value := getattr(conversation, name):
            yield name, str(value)
    if conversation.metadata:
        yield "metadata", orjson.dumps(conversation.metadata).decode()
    if conversation.partial_prompt:
        yield "prompt", "(partial: criteria that rest on sources do not apply)"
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
    return printable(text[:_LONGEST_LINE]) + (f"... ({more:,} more)" if more > 0 else "")
