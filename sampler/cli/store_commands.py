"""The commands that change the store."""

from typing import Annotated

import typer

from sampler.cli.options import AsJson, ConfigFile, Store, text

store_commands = typer.Typer()


@store_commands.command()
def forget(
    user_id: Annotated[str, text("As it stands in the records, unmasked.", "ID")],
    as_json: AsJson = False,
    config: ConfigFile = None,
    store: Store = None,
) -> None:
    """Delete everything that the store holds of one user."""
    from sampler.cli.forget import forget_user

    forget_user(config, store, user_id, as_json=as_json)
