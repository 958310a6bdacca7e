"""Ties anchors to the users whose conversations they are, so that `forget` finds them."""

from collections import defaultdict

import orjson

from sampler import formats
from sampler.calibration.measure import Compared
from sampler.records import Unscorable
from sampler.store import users
from sampler.store.database import Database
from sampler.store.user_keys import user_key_of
from sampler.trust import Anchor
from scorers import Masker


def with_owners(
    database: Database, anchors: list[Anchor], compared: list[Compared]
) -> list[tuple[Anchor, list[str]]]:
    """Masking may have made several users' conversations one."""
    examples = [each.example for each in compared]
    stored = users.keys_of(database, (example.id for example in examples))
    owners: defaultdict[bytes, set[str]] = defaultdict(set)
    for example in examples:
        conversation = formats.read(example.record)
        if not isinstance(conversation, Unscorable) and (
            user := stored.get(example.id) or user_key_of(database, conversation)
        ):
            owners[orjson.dumps(Masker().conversation(conversation))].add(user)
    return [(anchor, sorted(owners[orjson.dumps(anchor.masked)])) for anchor in anchors]
