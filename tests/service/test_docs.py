"""The references that are written by hand leave nothing out. tests/docs runs the examples."""

import re

import pytest

from sampler.alerts import runbook
from sampler.formats import FORMATS
from sampler.records import Fate
from scorers import Cause
from tests.docs.pages import PAGES, ROOT


def test_scorers_never_imports_the_service():
    imports = re.compile(
        r"^\s*(?:from|import) (?:sampler|kafka|sqlalchemy|prometheus_client)", re.M
    )
    assert [
        path for path in (ROOT / "scorers").rglob("*.py") if imports.search(path.read_text())
    ] == []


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
