"""`cursor-backend models`."""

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
def models(as_json: bool, **flags: Any) -> None:
    """List the model ids.

    A live id is in your account's list. A known one is built in, and the account may lack it.
    """
    found = complete(
        stoppable(partial(backend.list_models, options.settings_of(flags))), as_json=as_json
    )
    finish(found.to_json(), found.render(), found.error, as_json=as_json)
