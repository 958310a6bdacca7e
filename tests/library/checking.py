from functools import cache

from scorers import CheckSuite, default_checks
from tests.records import conversation


@cache
def _default_suite():
    return CheckSuite(default_checks())


def verdict_of(criterion, reply, **fields):
    return _default_suite().score(conversation(reply, **fields))[criterion]


def outcome_of(criterion, reply, **fields):
    return verdict_of(criterion, reply, **fields).outcome


def found_in(criterion, reply, **fields):
    """The text of each span that the check failed."""
    verdict = verdict_of(criterion, reply, **fields)
    assert verdict.outcome == ("fail" if verdict.spans else "pass"), verdict
    return [reply[start:end] for start, end in verdict.spans]


def run(check, reply, **fields):
    """The verdict of a check that has settings."""
    return CheckSuite({"it": check}).score(conversation(reply, **fields))["it"]
