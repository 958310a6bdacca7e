"""What a good reply is. This library knows nothing of Kafka, storage or Prometheus."""

from scorers.checks import CHECKS, Check, CheckSuite, default_checks
from scorers.conversation import Conversation
from scorers.masking import Masker
from scorers.verdict import Cause, Outcome, Verdict

__all__ = [
    "CHECKS",
    "Cause",
    "Check",
    "CheckSuite",
    "Conversation",
    "Masker",
    "Outcome",
    "Verdict",
    "default_checks",
]
