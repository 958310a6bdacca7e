"""Whether the monitor itself can be believed."""

from sampler.records import Fate
from sampler.store import offsets, skipped, trends
from sampler.web import times
from sampler.web.reports.reading import Reading, Report

_HOUR = 60


def health(reading: Reading) -> Report:
    connection, pulse = reading.connection, reading.pulse or {}
    minute = int(reading.now // 60) + 1
    hour, day = (trends.fates_since(connection, minute - hours * _HOUR) for hours in (1, 24))
    is_running = reading.service == "running"
    return {
        "service": reading.service,
        "warnings": reading.warnings(),
        "started_at": times.iso(pulse["started_at"]) if pulse else None,
        "heard_at": times.iso(pulse["at"]) if pulse else None,
        "replicas": [
            {
                "name": each["replica"],
                "state": each["state"],
                "started_at": times.iso(each["started_at"]),
                "heard_at": times.iso(each["at"]),
                "partitions": len(each["lag"]) if each["state"] == "running" else None,
                "problems": each["problems"],
            }
            for each in reading.replicas
        ],
        "newest_event": times.iso(reading.extent[-1] * 60) if reading.extent else None,
        # A lag from before it stopped would read as the present one.
        "lag": pulse["lag"] if is_running else None,
        "offsets_lost": offsets.total_lost(connection),
        "fates": {fate.value: {"last_hour": hour[fate], "last_day": day[fate]} for fate in Fate},
        "skipped": [
            {"time": times.iso(row.pop("stored_at")), **row} for row in skipped.latest(connection)
        ],
        "queue": reading.queue._asdict(),
        "not_evaluated": [
            {"criterion": criterion, "cause": cause, "count": count}
            for criterion, cause, count in trends.causes(
                connection, range(reading.newest - _HOUR, reading.newest)
            )
        ],
        "judges": pulse.get("judges"),
    }
