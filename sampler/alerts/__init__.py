"""When to page: the statistic, and the rules and dashboards that are generated from the config."""

from hashlib import sha256

from sampler.config import Config


def rules_version(config: Config) -> str:
    """Changes with the settings that decide what the rules fire on."""
    limits = sorted(
        (c.name, c.objective or 0, c.severity, c.is_judged) for c in config.enabled_criteria
    )
    settings = (sorted(config.slices), limits, config.alerts.drop.model_dump())
    return sha256(repr(settings).encode()).hexdigest()[:12]
