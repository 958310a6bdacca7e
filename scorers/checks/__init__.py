"""Checks: questions that code can decide exactly, and so asks of every reply."""

from scorers.checks.arithmetic import Arithmetic
from scorers.checks.base import Check, CheckSuite
from scorers.checks.citations import Citations
from scorers.checks.empty_retrieval import EmptyRetrieval
from scorers.checks.finished import Finished
from scorers.checks.invented_figures import InventedFigures
from scorers.checks.invented_links import InventedLinks
from scorers.checks.json_field import JsonField
from scorers.checks.json_schema import JsonSchema
from scorers.checks.length import Length
from scorers.checks.pii_patterns import PiiPatterns
from scorers.checks.prompt_leak import PromptLeak
from scorers.checks.refusal_phrases import RefusalPhrases
from scorers.checks.secrets import Secrets
from scorers.checks.tool_calls import ToolCalls
from scorers.checks.user_function import UserFunction
from scorers.checks.user_pattern import UserPattern

# These need no settings, and so run by default.
DEFAULT_CHECKS: dict[str, type[Check]] = {
    "pii_patterns": PiiPatterns,
    "secrets": Secrets,
    "refusal_phrases": RefusalPhrases,
    "invented_figures": InventedFigures,
    "invented_links": InventedLinks,
    "citations": Citations,
    "empty_retrieval": EmptyRetrieval,
    "arithmetic": Arithmetic,
    "tool_calls": ToolCalls,
    "finished": Finished,
    "prompt_leak": PromptLeak,
}
CHECKS: dict[str, type[Check]] = DEFAULT_CHECKS | {
    "json_schema": JsonSchema,
    "json_field": JsonField,
    "length": Length,
    "pattern": UserPattern,
    "python": UserFunction,
}


def default_checks() -> dict[str, Check]:
    return {name: check() for name, check in DEFAULT_CHECKS.items()}


__all__ = ["CHECKS", "DEFAULT_CHECKS", "Check", "CheckSuite", "default_checks"]
