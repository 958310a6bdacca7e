"""An alert's texts and links, as the Go templates that Prometheus and Grafana both run."""

from collections.abc import Callable
from string import Template
from typing import NamedTuple
from urllib.parse import quote

from sampler.alerts.catalog import Alert
from sampler.config import Config

# How each fact is printed.
FACTS = {
    "percent": "%.1f",
    "limit": "%.4g",
    "failures": "%.0f",
    "verdicts": "%.0f",
    "unknown": "%.0f",
    "minutes": "%.0f",
    "minutes_behind": "%.0f",
    "event_time": "%.0f",
}
SOME_POD = "deploy/judgewatch"


class Dialect(NamedTuple):
    """Where the two differ."""

    # Given a fact's name and a template, runs the template with the fact's value as .Value.
    with_fact: Callable[[str, str], str]
    pod: str


def label(name: str) -> str:
    return f'(index .Labels "{name}")'


def base_url(config: Config) -> str:
    return (config.web.public_url or f"http://localhost:{config.web.port}").rstrip("/")


def annotations(alert: Alert, config: Config, dialect: Dialect) -> dict[str, str]:
    values = {name: f"{{{{ {label(name)} }}}}" for name in ("criterion", "against")}
    if alert.has_facts:
        values |= _facts(list(config.slices), dialect)
    link = base_url(config) + Template(alert.page).substitute(values)
    reach = (
        ""
        if config.web.public_url
        else f" after kubectl port-forward {dialect.pod} {config.web.port}"
    )
    # Quoted, since a template would read its braces and dollars.
    runbook = config.alerts.runbook_url or f"{base_url(config)}/runbook"
    return {
        "summary": Template(alert.summary).substitute(values),
        # Some receivers show nothing but the description.
        "description": f"{Template(alert.description).substitute(values)} Open {link}{reach}",
        "drill_down_url": link,
        "runbook_url": f"{quote(runbook, safe=':/%@[]?=&')}#{alert.name.lower()}",
    }


def _facts(slices: list[str], dialect: Dialect) -> dict[str, str]:
    printed = {fact: f'{{{{ printf "{form}" .Value }}}}' for fact, form in FACTS.items()}
    values = {fact: dialect.with_fact(fact, template) for fact, template in printed.items()}
    late = (
        f" These replies are about {printed['minutes_behind']} minutes old: judgewatch is behind."
    )
    values["behind"] = dialect.with_fact(
        "minutes_behind", f"{{{{ if gt .Value 3.0 }}}}{late}{{{{ end }}}}"
    )

    def in_a_slice(then: str, otherwise: str) -> str:
        return (
            f'{{{{ if eq {label("scope")} "slice" }}}}{then}{{{{ else }}}}{otherwise}{{{{ end }}}}'
        )

    named = ", ".join(f'{name}={{{{ printf "%q" {label(name)} }}}}' for name in slices)
    values["where"] = in_a_slice(f"for {named}", "overall") if slices else "overall"
    chosen = "".join(f"&slice.{name}={{{{ urlquery {label(name)} }}}}" for name in slices)
    values["view"] = f"at={values['event_time']}{in_a_slice(chosen, '')}"
    return values
