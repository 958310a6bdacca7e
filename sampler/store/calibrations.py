"""Judges' calibrations and the names that their servers answer with, by criterion and version."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import asdict

import sqlalchemy as sa

from sampler.store.database import Database
from sampler.store.schema import calibrations, served_models
from sampler.store.statements import as_dicts, in_key_order, insert_missing, upsert
from sampler.trust import Anchor, Calibration, Recheck, Trust
from scorers import Outcome
from scorers.calibration import Confusion
from scorers.rates import Sums


def save(
    database: Database,
    criterion: str,
    version: str,
    new: Calibration,
    anchors: list[tuple[Anchor, list[str]]],
) -> None:
    """Each anchor comes with the keys of the users whose conversation it is."""
    row = asdict(new) | {"criterion": criterion, "version": version}
    row |= {"claimed_at": new.calibrated_at, "anchors": [[*a, users] for a, users in anchors]}
    with database.transaction() as connection:
        upsert(connection, calibrations, [row])


def read_trust(connection: sa.Connection, versions: Mapping[str, str]) -> dict[str, Trust]:
    """By criterion, for the version of its judge in `versions`."""
    trust = {criterion: Trust(version) for criterion, version in versions.items()}
    columns = [column for column in calibrations.c if column.name != "anchors"]
    for row in as_dicts(connection, sa.select(*columns)):
        if versions.get(row["criterion"]) == row["version"]:
            trust[row["criterion"]].calibration = Calibration(
                Confusion(**{cell: Sums(**sums) for cell, sums in row["confusion"].items()}),
                bool(row["is_random"]),
                row["calibrated_at"],
                row["labelled_at"],
                Recheck(*row["recheck"]) if row["recheck"] else None,
            )
    rows = sorted(as_dicts(connection, sa.select(served_models)), key=lambda row: row["first_seen"])
    for criterion, each in trust.items():
        its = [row for row in rows if row["criterion"] == criterion]
        each.served_as = {r["name"]: r["first_seen"] for r in its if r["version"] == each.version}
        started = [row for row in its if not row["name"]]
        if len(started) > 1 and started[-1]["version"] == each.version:
            each.replaced_at = started[-1]["first_seen"]
    return trust


def trust_in(store: str, versions: Mapping[str, str]) -> dict[str, Trust]:
    """With no store, nothing is known."""
    if not (versions and Database(store).revision()):
        return {criterion: Trust(version) for criterion, version in versions.items()}
    with closing(Database.for_reading(store)) as database, database.transaction() as connection:
        return read_trust(connection, versions)


def note_names(database: Database, seen: Iterable[tuple[str, str, str]], now: float) -> None:
    """Each is a criterion, a version and a name."""
    rows = [{"criterion": c, "version": v, "name": n, "first_seen": now} for c, v, n in seen]
    with database.transaction() as connection:
        insert_missing(connection, served_models, rows)


def note_start(database: Database, versions: Mapping[str, str], now: float) -> None:
    """The empty name dates each version's taking over, also when it is gone back to."""
    starts = sa.select(served_models.c.criterion, served_models.c.version).filter_by(name="")
    with database.transaction() as connection:
        latest = dict(connection.execute(starts.order_by(served_models.c.first_seen)).all())
        rows = [
            {"criterion": criterion, "version": version, "name": "", "first_seen": now}
            for criterion, version in versions.items()
            if latest.get(criterion) != version
        ]
        upsert(connection, served_models, in_key_order(served_models, rows))


def claim_recheck(
    database: Database, criterion: str, version: str, now: float, unless_after: float
) -> bool:
    """Whether the recheck is this replica's to do: no other has worked on one lately."""
    update = sa.update(calibrations).filter_by(criterion=criterion, version=version)
    with database.transaction() as connection:
        is_free = calibrations.c.claimed_at <= unless_after
        return bool(connection.execute(update.where(is_free), {"claimed_at": now}).rowcount)


def read_anchors(database: Database, criterion: str, version: str) -> list[Anchor]:
    query = sa.select(calibrations.c.anchors).filter_by(criterion=criterion, version=version)
    with database.transaction() as connection:
        return [Anchor(masked, Outcome(outcome)) for masked, outcome, _ in connection.scalar(query)]


def save_recheck(
    database: Database, criterion: str, version: str, recheck: Recheck, started_at: float
) -> None:
    """Unless the judge was calibrated anew while it ran."""
    update = sa.update(calibrations).filter_by(criterion=criterion, version=version)
    with database.transaction() as connection:
        connection.execute(
            update.where(calibrations.c.calibrated_at < started_at), {"recheck": list(recheck)}
        )
