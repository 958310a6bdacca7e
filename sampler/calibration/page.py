"""The report as one HTML file that loads nothing."""

from importlib.resources import files

import jinja2

from sampler.calibration.measure import Report, listed

TITLES = {
    "kappa": "Cohen's kappa",
    "accuracy": "Accuracy",
    "precision": "Precision for fail",
    "recall": "Recall for fail",
    "f1": "F1 for fail",
}


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def span(interval: list[float] | None) -> str:
    return " to ".join(map(figure, interval)) if interval else "-"


def conclusions(report: Report) -> list[str]:
    lines = []
    if report["left_out"]:
        lines.append(f"Left out: {listed(report['left_out'])}.")
    if report["weighted"]:
        lines.append("The figures weight each label by 1 / its chance of being sampled.")
    if report["judge"]:
        for what, why in [("Correction", "correction_refused"), ("Gating", "gating_refused")]:
            lines.append(f"{what} is {f'refused: {report[why]}' if report[why] else 'allowed'}.")
    return lines


def as_html(report: Report) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"figure": figure, "span": span}
    source = files("sampler.calibration").joinpath("report.html").read_text(encoding="utf-8")
    return environment.from_string(source).render(
        r=report, titles=TITLES, conclusions=conclusions(report)
    )
