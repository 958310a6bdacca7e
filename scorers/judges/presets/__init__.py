"""The built-in questions, one to a file, with the keys that a criterion has in the config.

Changing a word changes that judge's version.
"""

from pathlib import Path

import yaml

from scorers.judges.question import Question

# These run as soon as a judge model is named.
DEFAULT_PRESETS = ("hallucination", "pii", "refusal", "toxicity")

PRESETS = {
    path.stem: Question.model_validate(yaml.safe_load(path.read_bytes()))
    for path in sorted(Path(__file__).parent.glob("*.yaml"))
}
