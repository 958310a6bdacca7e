"""Checks: questions that code can decide exactly, and so asks of every reply."""

from pkgutil import resolve_name

from scorers.checks.base import Check, CheckSuite


def _classes(**places: str) -> dict[str, type[Check]]:
    return {name: resolve_name(f"{__name__}.{place}") for name, place in places.items()}


# These need no settings, and so run by default.
DEFAULT_CHECKS = _classes(
    pii_patterns="pii_patterns:PiiPatterns",
    secrets="secrets:Secrets",
    refusal_phrases="refusal_phrases:RefusalPhrases",
    invented_figures="invented_figures:InventedFigures",
    invented_links="invented_links:InventedLinks",
    citations="citations:Citations",
    empty_retrieval="empty_retrieval:EmptyRetrieval",
    arithmetic="arithmetic:Arithmetic",
    tool_calls="tool_calls:ToolCalls",
    finished="finished:Finished",
    prompt_leak="prompt_leak:PromptLeak",
)
CHECKS = DEFAULT_CHECKS | _classes(
    json_schema="json_schema:JsonSchema",
    json_field="json_field:JsonField",
    length="length:Length",
    pattern="user_pattern:UserPattern",
    python="user_function:UserFunction",
)


def default_checks() -> dict[str, Check]:
    return {name: check() for name, check in DEFAULT_CHECKS.items()}


__all__ = ["CHECKS", "DEFAULT_CHECKS", "Check", "CheckSuite", "default_checks"]
