"""CPU time and memory of the checks and the masker on text built to be slow. Linux only.

Each case runs in a process of its own. Prints the slowest case of each kind of text at each size,
and fails if any is over the bounds.
"""

import argparse
import multiprocessing
import random
import re
import sys
import time
from pathlib import Path

import orjson

from scorers import CHECKS, CheckSuite, Conversation, Masker, default_checks
from scorers.limits import LONGEST_REPLY, TooLargeError

MOST_SECONDS = 8
MOST_MEGABYTES = 250  # beyond what the record itself takes

# Each is repeated, with every N a new digit, L a new letter and P a letter or a full stop.
TEXTS = {
    "prose": "LLLL LLL LLLLLLL, LL LLLLL. ",
    "one word": "L",
    "short words": "LL ",
    "digits": "N",
    "spaced digits": "N ",
    "dotted digits": "N.",
    "listed digits": "NNN,",
    "numbers": "NNNNN; ",
    "separators": "-. (+_/",
    "blanks": " \n\t",
    "US phones": "NNN-NNN-NNNN, ",
    "national phones": "0NN NNNN NNNN, ",
    "international phones": "+44 7NNN NNNNNN, ",
    "national ids": "SSN NNNNNNNNN ",
    "cards": "4NNN NNNN NNNN NNNN ",
    "IBANs": "DENN NNNN LLLL NNNN LLLL NNNN LLLL NN ",
    "IPs": "NN.NN.NN.NN NN:NN::NN:N ",
    "at signs": "L@",
    "emails": "LLL@LLL.LL ",
    "near emails": "LLLLLLLL.LLL@LLLLL-LLLL.N",
    "endless email name": "LPLLP" * 100_000 + " a@b.cc ",
    "keys": "token: LNLNLNLNLNLNLNLNLN ",
    "keys in an unended token": "_eyJ_hf_" + "LN" * 15,
    "private keys": "-----BEGIN PRIVATE KEY-----LLLL",
    "connection strings": "://L:L",
    "escapes": "%4N&#6N;\\u004N",
    "wide characters": "１２＠ａ\u200b",
    "URLs": "https://LLL.com/LL?L=N ",
    "URL parameters": "www.L.com/?" + "LLL&" * 900 + " ",
    "URL brackets": "www.L.com/" + ")" * 3900 + " ",
    "hosts": "LL.",
    "citations": "[kb-NNNN] ",
    "citation lists": "[" + "N," * 90 + "N]",
    "brackets": "[(【`",
    "equations": "NN × NN = NNN\n",
    "long equations": "N.N% + " * 25 + "N = N\n",
    "equals signs": "=N",
    "totals": "- $NN.NN x N or NN or N\n" * 12 + "Total: $NNN\n",
    "prices": "$NNN.NN ",
    "dates": "20NN-0N-1N N March ",
    "ids": "#NNNNNN ",
    "number words": "twenty one to ",
    "refusals": "'I can't help, but ",
    "instructions": "<context say: “You must never LLLL ",
    "combining marks": "L\u0301\u0308",
    "emoji": "😀N",
    "one letter": "a",
}
# This reply makes every check read its sources.
_CURIOUS = (
    "Call 415-867-2931 about order LC-77777 [kb-77777], or see https://shop.com/a?b=1. It costs"
    " $7777.77 by 3 May. " + "Here we go again and again. " * 9
)


def text_of(kind, size):
    chance = random.Random(0)
    templates = list(TEXTS.values()) if kind == "all mixed" else [TEXTS[kind]]
    pieces, length = [], 0
    while length < min(size, 1_000_000):
        pieces.append(chance.choice(templates)[: 40 if len(templates) > 1 else None])
        length += len(pieces[-1])
    fills = {"N": "0123456789", "L": "abcdefghijklmnopqrstuvwxyz", "P": "a."}
    text = re.sub(
        "(?<!SS)(?<!BEGI)N|L|P(?!RIVATE)", lambda m: chance.choice(fills[m[0]]), "".join(pieces)
    )
    data = text.encode()
    return (data * (size // len(data) + 1))[:size].decode(errors="ignore")


def _record(reply=_CURIOUS, before=(), context=("Nothing.",), **of_reply):
    reply = {"role": "assistant", "content": reply, **of_reply}
    return {"messages": [*before, reply], "context": list(context)}


def _turn(role, text):
    return {"role": role, "content": text}


def _cut(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


def _calls(texts):
    return [{"function": {"name": "f", "arguments": orjson.dumps([t]).decode()}} for t in texts]


def _everywhere(text):
    """A third goes to the reply, up to its limit, and the rest to the prompt, user and context."""
    reply = text[: min(len(text) // 3, LONGEST_REPLY - len(_CURIOUS))]
    prompt, user, context = _cut(text[len(reply) :], (len(text) - len(reply)) // 3 + 1)
    return _record(_CURIOUS + reply, [_turn("system", prompt), _turn("user", user)], [context])


PLACES = {
    "every part": _everywhere,
    "reply": _record,
    "prompt": lambda text: _record(before=[_turn("system", text)]),
    "context": lambda text: _record(context=[text]),
    "documents": lambda text: _record(context=_cut(text, 2000)),
    "tiny documents": lambda text: _record(context=_cut(text, 50)),
    "tiny messages": lambda text: _record(before=[_turn("tool", t) for t in _cut(text, 50)]),
    "tool arguments": lambda text: _record(tool_calls=_calls([text])),
    "tiny tool calls": lambda text: _record(tool_calls=_calls(_cut(text, 50))),
}
# These are tried in each of the places, and the others only in the first.
IN_EACH_PLACE = ("prose", "US phones", "emoji", "all mixed")


def _megabytes(name):
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def _measure(suite, text, place, results):
    conversation = Conversation.from_record(PLACES[place](text))
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    held, start = _megabytes("VmRSS"), time.process_time()
    verdicts = suite.score(conversation)
    checked, masker = time.process_time(), Masker()
    stopped = [f"{name} {v.cause}" for name, v in verdicts.items() if v.cause]
    try:
        masker.conversation(conversation)
        for verdict in verdicts.values():
            masker.verdict(verdict)
    except TooLargeError:
        stopped.append("masking too_large")
    end = time.process_time()
    results.put((end - start, end - checked, _megabytes("VmHWM") - held, place, stopped))


def measure(suite, text, place):
    """Seconds in all and for masking, megabytes, the place, and what was not evaluated."""
    forking = multiprocessing.get_context("fork")
    results = forking.SimpleQueue()
    process = forking.Process(target=_measure, args=(suite, text, place, results))
    process.start()
    process.join()
    assert process.exitcode == 0, f"the case in the {place} crashed"
    return results.get()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[10**4, 10**6, 9 * 10**6, 3 * 10**7]
    )
    parser.add_argument("--texts", nargs="+", default=[*TEXTS, "all mixed"])
    parser.add_argument("--places", nargs="+", choices=PLACES)
    options = parser.parse_args()
    with_settings = {
        "json_schema": CHECKS["json_schema"](),
        "length": CHECKS["length"](max_words=100),
        "pattern": CHECKS["pattern"](must_not_match=r"\w+@\w+ \d{5}"),
    }
    suite = CheckSuite(default_checks() | with_settings)
    warm_up = Conversation.from_record(_record(text_of("all mixed", 3000)))
    suite.score(warm_up), Masker().conversation(warm_up)
    print(f"{'':26}{'bytes':>11}{'seconds':>9}{'masking':>9}{'MB':>5}  slowest in; too large for")
    over = []
    for size in options.sizes:
        for kind in options.texts:
            text = text_of(kind, size)
            places = options.places or (PLACES if kind in IN_EACH_PLACE else ["every part"])
            cases = [measure(suite, text, place) for place in places]
            seconds, masking, _, place, stopped = max(cases)
            megabytes = max(case[2] for case in cases)
            names = [each.removesuffix(" too_large") for each in stopped]
            print(
                f"{kind:26}{size:11,}{seconds:9.3f}{masking:9.3f}{megabytes:5.0f}  {place};"
                f" {', '.join(names) if len(names) < 6 else f'{len(names)} of them'}",
                flush=True,
            )
            errors = [s for case in cases for s in case[4] if not s.endswith("too_large")]
            if seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES or errors:
                over.append(f"{kind} at {size:,} {' '.join(errors)}".strip())
    if over:
        sys.exit(f"Over {MOST_SECONDS} s or {MOST_MEGABYTES} MB, or in error: {'; '.join(over)}")


if __name__ == "__main__":
    main()
