"""`judgewatch demo-traffic`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from sampler.cli.options import text

traffic = typer.Typer()


@traffic.command()
def demo_traffic(
    bootstrap_servers: Annotated[str, text("Kafka brokers, separated by commas.", "HOST:PORT")],
    config: Annotated[
        Path | None, text("A config with the brokers' security settings.", "FILE", "-c", "--config")
    ] = None,
) -> None:
    """Write the demo's conversations to the topic judgewatch-demo, until stopped."""
    from sampler import config as configuration
    from sampler.cli.daemon import stop_on_signals
    from sampler.demo.feeds import TOPIC, KafkaFeed
    from sampler.demo.traffic import Traffic
    from sampler.logs import log

    stop = stop_on_signals()
    options = {"kafka.bootstrap_servers": bootstrap_servers}
    # Unasked, it takes nothing from the folder or the environment of a real deployment.
    settings = configuration.load(config, options) if config else configuration.build({}, options)
    with closing(KafkaFeed(settings.kafka, Traffic())) as feed:
        feed.start()
        log.info("producing", topic=TOPIC)
        stop.wait()
