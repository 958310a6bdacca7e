"""Decodes values as the service does."""

import orjson

from sampler.decoding import Decoder
from sampler.records import Record, Unscorable


def record_of(value, offset=0):
    return Record("t", 0, offset, None, value if isinstance(value, bytes) else orjson.dumps(value))


def outcomes(calls):
    """A conversation for each call that can be scored, and a fate for each other."""
    return [call.fate if isinstance(call, Unscorable) else call.conversation for call in calls]


def decode(value):
    """The conversation in these bytes, or why there is none."""
    [call] = Decoder().decode(Record("t", 0, 0, None, value))
    return call if isinstance(call, Unscorable) else call.conversation


def read_all(value):
    return outcomes(Decoder().decode(record_of(value)))


def read(value):
    [only] = read_all(value)
    return only


def turns(conversation):
    return [(message.role, message.text) for message in conversation.messages]


def calls(conversation):
    return [(c.function.name, c.function.arguments) for c in conversation.reply.tool_calls or ()]
