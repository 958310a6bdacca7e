"""The references that are written by hand leave nothing out. tests/docs runs the examples."""

import pytest

from sampler.alerts import runbook
from sampler.formats import FORMATS
from sampler.records import Fate
from scorers import Cause
from tests.docs.pages import PAGES


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("records", list(Fate)),
        ("criteria", list(Cause)),
        ("alerts", list(runbook.SECTIONS)),
        ("formats", [each.name for each in FORMATS if each.name not in ("native", "flat")]),
    ],
)
def test_the_references_are_complete(page, names):
    assert [name for name in names if f"`{name}`" not in PAGES[f"docs/{page}.md"]] == []
