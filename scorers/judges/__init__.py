"""Judges: questions that need reading, put to a model on any OpenAI-compatible server."""

from scorers.judges.endpoint import AfterCall, CallHooks, CallSize, Endpoint, EndpointSettings
from scorers.judges.judge import Judge
from scorers.judges.presets import DEFAULT_PRESETS, PRESETS
from scorers.judges.prompt import is_judge_call
from scorers.judges.question import Question

__all__ = [
    "DEFAULT_PRESETS",
    "PRESETS",
    "AfterCall",
    "CallHooks",
    "CallSize",
    "Endpoint",
    "EndpointSettings",
    "Judge",
    "Question",
    "is_judge_call",
]
