"""`cursor-backend usage`."""

from functools import partial
from typing import Any

import click

import reference_backend as backend

from ..errors import outcome
from . import options
from .output import show
from .running import complete, stoppable


@click.command()
@options.common
def usage(as_json: bool, **flags: Any) -> None:
    """Show how much of the plan is used, and whose it is."""
    work = partial(backend.read_plan_usage, options.settings_of(flags))
    found = complete(stoppable(work), as_json=as_json)
    show(outcome(None, **found.to_json()), found.render(), as_json=as_json)
