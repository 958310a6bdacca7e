"""How a calibration looks in a terminal."""

from sampler.calibration.measure import Report
from sampler.calibration.page import TITLES, conclusions, figure, span
from sampler.cli import terminal
from sampler.text import printable

_MOST_DISAGREEMENTS = 10


def print_summary(report: Report) -> None:
    out, counts = terminal.console(), report["confusion"]

    def show(left: list[str], right: list[str], rows: list[list[object]]) -> None:
        table = terminal.new_table(left, right)
        for row in rows:
            table.add_row(*(printable(str(cell)) for cell in row))
        if rows:
            out.print(table, "")

    version = f", version {report['version']}," if report["version"] else ""
    scorer = report["judge"] or "the check"
    heading = f"{report['criterion']}: {scorer}{version} against {report['labels']:,} labels"
    out.print(printable(heading), "\n", style="bold")
    show(
        ["Measure"],
        ["Value", "95% interval"],
        [
            [title, figure(report[name]), span(report["intervals"][name])]
            for name, title in TITLES.items()
        ],
    )
    show(
        [""],
        ["Scorer says fail", "Scorer says pass"],
        [
            ["Labelled fail", counts["caught"], counts["missed"]],
            ["Labelled pass", counts["false_alarms"], counts["cleared"]],
        ],
    )
    show(
        ["Passes from"],
        list(TITLES),
        [
            [f"{row['threshold']:.4g}", *(figure(row[name]) for name in TITLES)]
            for row in report["thresholds"]
        ],
    )
    show(
        ["Labellers"],
        ["Shared", "Agreement", "Kappa", "95% interval"],
        [
            [
                " and ".join(p["labellers"]),
                p["shared"],
                figure(p["agreement"]),
                figure(p["kappa"]),
                span(p["interval"]),
            ]
            for p in report["labellers"]
        ],
    )
    disagreements = report["disagreements"]
    for each in disagreements[:_MOST_DISAGREEMENTS]:
        line = f"{each['id']}: labelled {each['label']}, scored {each['verdict']}. {each['reason']}"
        out.print(printable(line.strip()), soft_wrap=True)
    if len(disagreements) > _MOST_DISAGREEMENTS:
        out.print(f"--html and --json list all {len(disagreements):,} disagreements.")
    out.print("", *conclusions(report), sep="\n", soft_wrap=True)
    for warning in report["warnings"]:
        out.print(printable(warning), style="yellow", soft_wrap=True)
    if report["saved"]:
        out.print("Saved in the store, for this version of the judge.")
