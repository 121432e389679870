"""`cursor-backend doctor`."""

import sys
from functools import partial
from typing import Any

import click

import reference_backend as backend

from . import options
from .output import show
from .running import complete, stoppable


@click.command()
@options.workspace
@options.cli
@options.common
def doctor(workspace: str, as_json: bool, **flags: Any) -> None:
    """Find what would stop a turn, and how to mend it."""
    work = partial(backend.diagnose, workspace, options.settings_of(flags))
    found = complete(stoppable(work), as_json=as_json)
    show(found.to_json(), found.render(), as_json=as_json)
    sys.exit(0 if found.ok else 1)
