"""Times the service on records past every limit, and shows its peak memory."""

import subprocess
import sys
import tempfile
from contextlib import closing

from bench.usage import cpu_seconds
from tests.chaos import excess
from tests.services.broker import Broker
from tests.services.monitor import Monitor
from tests.services.scripted_judge import ScriptedJudge


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Broker(folder, log=subprocess.DEVNULL)) as broker,
        closing(ScriptedJudge()) as judge,
    ):
        topic = broker.create_topic()
        monitor = Monitor(folder, broker, [topic], *judge.options).wait_until_ready()
        print(f"{'':34}{'Records':>10}  {'Fates':12}{'CPU':>8}{'Peak so far':>13}")
        try:
            for name, case in excess.cases(
                slice_values=int(sys.argv[1]) if sys.argv[1:] else 10**6
            ):
                before = cpu_seconds(monitor.process.pid)
                fates = excess.feed(broker, topic, monitor, case)
                print(
                    f"{name:34}{len(case.values):10,}  {', '.join(fates):12}"
                    f"{cpu_seconds(monitor.process.pid) - before:6.1f} s"
                    f"{monitor.peak_megabytes():10.0f} MB"
                )
        finally:
            monitor.stop()


if __name__ == "__main__":
    main()
