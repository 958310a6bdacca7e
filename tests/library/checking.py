from functools import cache

from scorers import CHECKS, CheckSuite
from tests.records import conversation


@cache
def _default_suite():
    return CheckSuite({name: check() for name, check in CHECKS.items()})


def verdict_of(criterion, reply, **fields):
    return _default_suite().score(conversation(reply, **fields))[criterion]


def outcome_of(criterion, reply, **fields):
    return verdict_of(criterion, reply, **fields).outcome


def found_in(criterion, reply, **fields):
    """The text of each span that the check failed."""
    verdict = verdict_of(criterion, reply, **fields)
    assert verdict.outcome == ("fail" if verdict.spans else "pass"), verdict
    return [reply[start:end] for start, end in verdict.spans]
