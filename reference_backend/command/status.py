"""`cursor-backend status`."""

from functools import partial
from typing import Any

import click

import reference_backend as backend

from . import options
from .output import finish
from .running import complete, stoppable


@click.command()
@options.cli
@options.common
def status(as_json: bool, **flags: Any) -> None:
    """Say whether the CLI is installed and logged in."""
    found = complete(
        stoppable(partial(backend.read_status, options.settings_of(flags))), as_json=as_json
    )
    finish(found.to_json(), found.render(), found.error, as_json=as_json)
