"""What the judges made of one conversation, on its way to the store."""

from dataclasses import dataclass, field

from scorers import Verdict
from scorers.masking import QuoteMasker

Verdicts = dict[str, Verdict]


@dataclass
class Judgement:
    verdicts: Verdicts
    # Masks the personal data that a judge found. `verdicts` have been through it already.
    quotes: QuoteMasker | None = None
    to_cache: dict[str, Verdicts] = field(default_factory=dict)  # by content key
    # By failed criterion: how often this chat, or one just like it, has failed it before.
    repeats: dict[str, int] = field(default_factory=dict)
