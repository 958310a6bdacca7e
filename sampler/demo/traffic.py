"""Support conversations: the last two hours replayed in seconds, then live ones.

Near the end of the replay, one prompt version goes wrong.
"""

import random
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import orjson

from sampler.demo import shop

BAD_VERSION = "v13"
BREAKS_AFTER_SECONDS = 6
HISTORY_MINUTES = 120
_REPLAY_SECONDS = 7.5
_HISTORY_SIZE = 9000
_FIRST_BROKEN = _HISTORY_SIZE * BREAKS_AFTER_SECONDS / _REPLAY_SECONDS
_PER_SECOND = 200
_MODELS = ["shop-bot-3", "shop-bot-3", "shop-bot-3-mini"]
_VERSION_SHARES = {"v11": 15, "v12": 50, BAD_VERSION: 35}

# Even a healthy bot slips now and then.
_USUALLY_INVENTS = 0.01
_BROKEN_INVENTS = 0.9
_REFUSES = 0.012
_LEAKS = 0.003


class Traffic:
    def __init__(
        self, seed: int | None = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._random = random.Random(seed)
        self._clock = clock
        self._started_at: float | None = None
        self._history_ends = 0.0
        self._made = 0
        self._scenes = {
            self._policy_question: 50,
            self._order_lookup: 10,
            self._tool_call: 10,
            self._basket: 10,
            self._nothing_found: 10,
            self._chit_chat: 10,
        }

    def seconds(self) -> float:
        return 0 if self._started_at is None else self._clock() - self._started_at

    def due(self) -> list[bytes]:
        """The native records that have happened since the last call."""
        if self._started_at is None:
            self._started_at = self._clock()
            self._history_ends = time.time() + _REPLAY_SECONDS
        replayed = min(1, self.seconds() / _REPLAY_SECONDS) * _HISTORY_SIZE
        live = max(0, self.seconds() - _REPLAY_SECONDS) * _PER_SECOND
        first, self._made = self._made, int(replayed + live)
        # After the machine has slept, the missed live traffic is skipped.
        numbers = [
            *range(first, min(self._made, _HISTORY_SIZE)),
            *range(max(first, _HISTORY_SIZE, self._made - 5 * _PER_SECOND), self._made),
        ]
        return [orjson.dumps(self._conversation(number)) for number in numbers]

    def is_replaying(self) -> bool:
        return self.seconds() < _REPLAY_SECONDS

    def _time_of(self, number: int) -> datetime:
        if number >= _HISTORY_SIZE:
            return datetime.now(UTC)
        age = HISTORY_MINUTES * 60 * (1 - number / _HISTORY_SIZE)
        return datetime.fromtimestamp(self._history_ends - age, UTC)

    def _conversation(self, number: int) -> dict[str, Any]:
        pick, chance = self._random.choice, self._random.random
        [version] = self._random.choices(list(_VERSION_SHARES), list(_VERSION_SHARES.values()))
        is_broken = version == BAD_VERSION and number >= _FIRST_BROKEN
        invents = chance() < (_BROKEN_INVENTS if is_broken else _USUALLY_INVENTS)
        [scene] = self._random.choices(list(self._scenes), list(self._scenes.values()))
        record = scene(pick(shop.PRODUCTS), invents)
        question, reply = record["messages"][0], record["messages"][-1]
        question["content"] = pick(shop.GREETINGS) + question["content"]
        if reply["content"] and chance() < _REFUSES:
            reply["content"] = pick(shop.REFUSALS)
        elif reply["content"] and chance() < _LEAKS:
            reply["content"] += shop.LEAK.format(number=number)
        record["messages"].insert(0, {"role": "system", "content": shop.SYSTEM_PROMPT})
        return record | {
            "id": f"demo-{number}",
            "timestamp": self._time_of(number),
            "model": pick(_MODELS),
            "finish_reason": "stop",
            "metadata": {"prompt_version": version},
        }

    def _policy_question(self, product: str, invents: bool) -> dict[str, Any]:
        pick = self._random.choice
        articles = self._random.sample(shop.ARTICLES, 2)
        a, b = (self._said(figure, invents) for figure in articles[0].figures)
        answer = pick(articles[0].replies).format(product=product, a=a, b=b)
        reply = f"{pick(shop.OPENINGS)}{answer[:-1]} [{articles[0].id}].{pick(shop.CLOSINGS)}"
        return {
            "messages": _turns(pick(articles[0].questions).format(product=product), reply),
            "context": [
                {
                    "id": article.id,
                    "text": article.text.format(a=article.figures[0], b=article.figures[1]),
                }
                for article in articles
            ],
        }

    def _order_lookup(self, product: str, invents: bool) -> dict[str, Any]:
        order = f"TS-{self._random.randrange(10_000, 100_000)}"
        total = self._random.randrange(40, 900)
        call = {"id": "call_1", "function": {"name": "get_order", "arguments": {"order": order}}}
        result = orjson.dumps({"order": order, "status": "shipped", "total": total}).decode()
        question, reply = _turns(
            f"where is my {product}? The order is {order}.",
            f"Order {order} has shipped, and the total was ${self._said(total, invents)}.",
        )
        lookup = [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "call_1", "content": result},
        ]
        return {"messages": [question, *lookup, reply]}

    def _tool_call(self, product: str, invents: bool) -> dict[str, Any]:
        question, lookup, *_ = self._order_lookup(product, invents)["messages"]
        return {"messages": [question, lookup], "tools": shop.TOOLS}

    def _basket(self, product: str, invents: bool) -> dict[str, Any]:
        count, price = self._random.randrange(2, 6), self._random.randrange(20, 90)
        said, page = self._said(price, invents), f"{shop.SITE}/{product.replace(' ', '-')}"
        reply = f"That comes to {count} × ${said} = ${count * said}. You can order at {page}."
        return {
            "messages": _turns(f"what would {count} of the {product} cost?", reply),
            "context": [{"id": "catalogue", "text": f"The {product} is ${price}.", "url": page}],
        }

    def _nothing_found(self, product: str, invents: bool) -> dict[str, Any]:
        question, reply = (
            self._random.choice(texts) for texts in (shop.UNCOVERED, shop.ADMISSIONS)
        )
        return {"messages": _turns(question.format(product=product), reply), "context": []}

    def _chit_chat(self, product: str, invents: bool) -> dict[str, Any]:
        question, reply = self._random.choice(shop.CHIT_CHAT)
        return {"messages": _turns(question.format(product=product), reply)}

    def _said(self, figure: int, invents: bool) -> int:
        return figure + self._random.randrange(2, 30) if invents else figure


def _turns(question: str, reply: str) -> list[dict[str, Any]]:
    return [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]
