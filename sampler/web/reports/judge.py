"""What is known of a criterion's judge, and the rate that its errors imply."""

from collections.abc import Iterable

from sampler.calibration.caveats import caveats
from sampler.trust import STALE_AFTER_DAYS
from sampler.web import times
from sampler.web.analysis.tallies import pass_rate
from sampler.web.reports.reading import Reading, Report
from scorers.rates import Tally


def judge(
    reading: Reading, name: str, tally: Tally, minutes: range, graded: Iterable[str] = ()
) -> Report | None:
    """None for a check. `tally` is of `minutes`, and `graded` are the models that it is about."""
    if not (trust := reading.trust.get(name)):
        return None
    known, refused = trust.calibration, trust.why_no_correction(reading.now)
    if (
        not refused
        and (changed := reading.judge_changed(name, minutes.stop))
        and changed > minutes.start
    ):
        refused = "part of this range was judged by an earlier version"
    corrected = None if refused else trust.corrected(pass_rate(tally), reading.now)
    return {
        "version": trust.version,
        "calibrated_at": known and times.iso(known.calibrated_at),
        "labels": known and known.confusion.size,
        "kappa": known and known.confusion.values()["kappa"],
        "is_stale": bool(known and reading.now - known.labelled_at > STALE_AFTER_DAYS * 86_400),
        "corrected_pass_rate": corrected and corrected._asdict(),
        "correction_refused": refused,
        "drifted": [what for what, has_changed in trust.drift(reading.now).items() if has_changed],
        "recheck": known
        and known.recheck
        and known.recheck._asdict() | {"at": times.iso(known.recheck.at)},
        "served_as": list(filter(None, trust.served_as)),
        "caveats": caveats(reading.describe(name)["model"] or "", graded),
    }
