"""Checks a label that someone gave, masks it and stores it."""

import hashlib
import time
from collections.abc import Mapping

from sampler.store import labels
from sampler.store.database import Database
from sampler.store.labels import UNSURE, LabelKey, Origin
from sampler.web.errors import RequestError
from sampler.web.query import read_key
from scorers import Masker, Outcome

LONGEST_NOTE = 2000
LONGEST_NAME = 200
_LABELS = (Outcome.PASS, Outcome.FAIL, UNSURE)
_WITHDRAWN = "none"


def labeller(name: str) -> str:
    """Proxies name people by email. A placeholder would make them all one, so it is hashed."""
    if len(name := name.strip()) > LONGEST_NAME or not name.isprintable():
        raise RequestError(f"A name should be printable, and up to {LONGEST_NAME} characters.")
    if Masker().text(name) == name:
        return name
    return f"user-{hashlib.sha256(name.lower().encode()).hexdigest()[:8]}"


def record(database: Database, fields: Mapping[str, str], origin: Origin, user: str) -> LabelKey:
    """Blocks until it is stored. The label `none` withdraws the same person's earlier one."""
    label, note = fields.get("label"), fields.get("note", "").replace("\r\n", "\n").strip()
    if label not in (*_LABELS, _WITHDRAWN):
        raise RequestError(f"label should be one of {', '.join(_LABELS)} and {_WITHDRAWN}.")
    if len(note) > LONGEST_NOTE or "\0" in note:
        raise RequestError(f"note should be text of up to {LONGEST_NOTE:,} characters.")
    try:
        conversation = read_key(fields.get("conversation", ""))
    except ValueError as error:
        raise RequestError(f"conversation {error}.") from None
    name = labeller(user or fields.get("labeller", ""))
    key = LabelKey(conversation, fields.get("criterion", ""), origin, name)
    if label == _WITHDRAWN:
        labels.remove(database, key)
    elif not labels.save(database, key, label, Masker().text(note), time.time()):
        raise RequestError("The store has no pass or fail of that conversation and criterion.", 404)
    return key
