"""Runs the generated rules on invented series, with `promtool test rules`."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from sampler import config
from sampler.alerts import recording
from sampler.alerts.files import files_for

_PROMETHEUS_3 = "github.com/prometheus/prometheus@v0.313.5"  # Go's name for release 3.13.5
_BUILT = Path(__file__).parents[2] / ".cache" / _PROMETHEUS_3.rpartition("/")[2] / "promtool"
_COUNTERS = ("verdicts_total", "verdict_weight_total", "verdict_weight_squared_total")


def promtool_3():
    """Debian has only Prometheus 2, so this is built from source, once."""
    if not _BUILT.exists():
        with tempfile.TemporaryDirectory() as folder:
            found = subprocess.check_output(
                ["go", "mod", "download", "-json", _PROMETHEUS_3], cwd=folder
            )
            source = shutil.copytree(json.loads(found)["Dir"], Path(folder) / "source")
            subprocess.run(["chmod", "-R", "u+w", source], check=True)
            (source / "go.work").unlink()
            command = [
                "go",
                "build",
                "-tags",
                "remove_all_sd",
                "-o",
                _BUILT,
                "./cmd/promtool",
            ]
            subprocess.run(command, cwd=source, check=True)
    return _BUILT


def _selector(name, labels):
    return f"{name}{{{','.join(f'{key}={json.dumps(value)}' for key, value in labels.items())}}}"


class Scenario:
    """Say what is scraped and what should follow, then `run`. Times are in minutes."""

    def __init__(self, minutes, settings=None, *, scrape_seconds=60, evaluation_seconds=60):
        self.minutes = minutes
        self.configs = [config.build(settings or {}, {})]
        self._scrape_seconds, self._evaluation_seconds = scrape_seconds, evaluation_seconds
        self.times = np.arange(0, minutes * 60 + 1, scrape_seconds) / 60
        self._series = {}
        self._expressions, self._alerts = [], []

    def between(self, start, end=np.inf):
        """1 for each scrape that covers that time, else 0."""
        return ((self.times > start) & (self.times <= end)).astype(float)

    def gauge(self, name, values, **labels):
        """A NaN is a scrape that lacks the series."""
        labels = {"deployment": "default", "job": "judgewatch", "instance": "a"} | labels
        self.series(f"judgewatch_{name}", values, **labels)

    def series(self, name, values, **labels):
        self._series[_selector(name, labels)] = values + 0 * self.times

    def counter(self, name, per_minute, **labels):
        self.gauge(name, self.total(per_minute), **labels)

    def total(self, per_minute):
        return np.cumsum(per_minute * self.between(0) * self._scrape_seconds / 60)

    def verdicts(
        self,
        criterion,
        version,
        *,
        weight=1,
        scraped=lambda totals: totals,
        labels=None,
        **per_minute,
    ):
        """`scraped` turns each counter's true totals into what Prometheus gets."""
        labels = {"criterion": criterion, "prompt_version": version} | (labels or {})
        for name, rates in per_minute.items():
            outcome = {"passes": "pass", "failures": "fail"}.get(name, name)
            for power, counter in enumerate(_COUNTERS):
                totals = scraped(self.total(rates * weight**power))
                self.gauge(counter, totals, outcome=outcome, **labels)

    def history(self, criterion, version, sums):
        """From the simulations: by scrape, then failures and passes, then the three sums."""
        for outcome, by_sum in zip(
            ("fail", "pass"), np.cumsum(sums, axis=0).transpose(1, 2, 0), strict=False
        ):
            for counter, totals in zip(_COUNTERS, by_sum, strict=True):
                self.gauge(
                    counter, totals, criterion=criterion, prompt_version=version, outcome=outcome
                )

    def expect(self, minute, expression, samples):
        """`samples` are pairs of labels and a value."""
        expected = [{"labels": _selector("", labels), "value": value} for labels, value in samples]
        self._expressions.append(
            {"expr": expression, "eval_time": f"{round(minute * 60)}s", "exp_samples": expected}
        )

    def firing(self, minute, alert, *expected, **chosen):
        """Exactly these fire then. Each is told from the others by the labels that it has."""
        series = _selector("ALERTS", {"alertname": alert, "alertstate": "firing"} | chosen)
        names = ",".join({name for labels in expected for name in labels})
        self.expect(minute, f"count by ({names}) ({series})", [(labels, 1) for labels in expected])

    def quiet(self, alerts="Criterion.+", start=0, end=None, **chosen):
        end = end or self.minutes
        series = _selector("ALERTS", {"alertstate": "firing"} | chosen)
        matching = f'{series[:-1]},alertname=~"{alerts}"}}'
        self.expect(end, f"count_over_time({matching}[{round((end - start) * 60)}s])", [])

    def steady(self, alert, start, end, **chosen):
        """It fires at every evaluation in between."""
        for minute in np.arange(start, end, self._evaluation_seconds / 60):
            self.firing(minute, alert, {}, **chosen)

    def page(self, minute, alert, *expected):
        """`expected` are pairs of labels and annotations."""
        alerts = [{"exp_labels": labels, "exp_annotations": texts} for labels, texts in expected]
        self._alerts.append({"eval_time": f"{minute}m", "alertname": alert, "exp_alerts": alerts})

    def run(self, promtool):
        assert self._expressions or self._alerts
        with tempfile.TemporaryDirectory() as folder:
            files, order = {}, []
            for each in self.configs:
                order += [group.name for group in recording.groups(each)]
                order.append(f"judgewatch-{each.name}-alerts")
                for name, text in files_for(each).items():
                    if name.startswith("prometheus/"):
                        files[Path(folder, f"{each.name}-{Path(name).name}")] = text
            for path, text in files.items():
                path.write_text(text)
            test = {
                "interval": f"{self._scrape_seconds}s",
                "input_series": [
                    {"series": s, "values": _values(v)} for s, v in self._series.items()
                ],
                "promql_expr_test": self._expressions,
                "alert_rule_test": self._alerts,
            }
            document = {
                "rule_files": list(map(str, files)),
                "evaluation_interval": f"{self._evaluation_seconds}s",
                "group_eval_order": order,
                "tests": [test],
            }
            Path(folder, "test.yaml").write_text(json.dumps(document, ensure_ascii=False))
            result = subprocess.run(
                [promtool, "test", "rules", Path(folder, "test.yaml")],
                capture_output=True,
                text=True,
            )
        assert result.returncode == 0, (result.stdout + result.stderr)[:4000]


def _values(values):
    """Prometheus marks a series stale at the first scrape that lacks it."""
    was_there = np.concatenate([[False], ~np.isnan(values[:-1])])
    return " ".join(
        ("stale" if before else "_") if np.isnan(value) else f"{value:.6f}"
        for value, before in zip(values, was_there, strict=True)
    )
