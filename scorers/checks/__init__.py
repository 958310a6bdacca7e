"""Checks: questions that code can decide exactly, and so asks of every reply."""

from scorers.checks.base import Check, CheckSuite
from scorers.checks.invented_figures import InventedFigures
from scorers.checks.pii_patterns import PiiPatterns
from scorers.checks.refusal_phrases import RefusalPhrases
from scorers.checks.secrets import Secrets

CHECKS: dict[str, type[Check]] = {
    "pii_patterns": PiiPatterns,
    "secrets": Secrets,
    "refusal_phrases": RefusalPhrases,
    "invented_figures": InventedFigures,
}

__all__ = ["CHECKS", "Check", "CheckSuite"]
