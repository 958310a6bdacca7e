"""`judgewatch forget`"""

import json
import re
from contextlib import closing
from pathlib import Path

from sampler import config as configuration
from sampler.errors import CannotRunError
from sampler.store import users
from sampler.store.database import Database, StoreUnavailableError

_KINDS = {
    "conversations": "Conversations",
    "verdicts": "Verdicts",
    "labels": "Labels",
    "jobs": "Waiting judge jobs, now counted as not evaluated",
    "verdict_cache": "Cache entries",
    "anchors": "Copies in calibrations",
}
_OUT_OF_REACH = [
    "the counts, which name no user unless you slice by user",
    "the records in Kafka; any that are still unread will be stored",
    "backups, exports and reports, and what the judge's provider keeps",
]
_NOT_ERASED = (
    "The rows are deleted, but their bytes may remain, so run this again. SQLite needs room for a"
    " copy of the store beside it, and for another in TMPDIR"
)
_IN_POSTGRESQL = "PostgreSQL's write-ahead log and freed disk space, until it overwrites them"


def forget_user(
    config_file: Path | None, store: str | None, user_id: str, *, as_json: bool
) -> None:
    if not user_id.strip() or re.fullmatch(r"<[A-Z_]+_\d+>", user_id.strip()):
        raise CannotRunError("--user-id: give the id as it stands in the records, before masking")
    config = configuration.load(config_file, {"store": store})
    with closing(Database.existing(config.store, writes=True)) as database:
        remedy = "Some of the user's rows may be left, so run this again"
        try:
            deleted = users.forget(database, user_id)
            remedy = _NOT_ERASED
            database.erase_deleted()
        except StoreUnavailableError as error:
            raise CannotRunError(f"{error}. {remedy}") from None
        left = _OUT_OF_REACH + [_IN_POSTGRESQL] * database.backend.is_remote
    if as_json:
        counts = {kind: deleted[kind] for kind in _KINDS}
        print(json.dumps({"deleted": counts, "not_deleted": left}, indent=2))
        return
    if not (deleted["conversations"] or deleted["anchors"]):
        print("The store holds no conversation of this user_id.")
    if deleted.total():
        print("Deleted:", *(f"{name}: {deleted[k]:,}" for k, name in _KINDS.items()), sep="\n  ")
    print("Out of this command's reach:", *left, sep="\n  ")
