"""Everything but a turn: one JSON request on stdin, and `value` or `error` on stdout."""

import json
import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

import anyio
import click

from .. import Settings, TurnError
from ..command.running import stoppable
from .context import take_settings


@click.command()
@click.argument("name", type=click.Choice(["catalogue", "command", "media"]))
def call(name: str) -> None:
    """Answer one request."""
    work = partial(_perform, name, json.load(sys.stdin.buffer), take_settings())
    try:
        print(json.dumps({"value": anyio.run(stoppable(work))}))
    except TurnError as error:
        print(json.dumps({"error": error.message}))


async def _perform(name: str, request: Mapping[str, Any], settings: Settings) -> object:
    from . import catalogue, chat_command, media  # A turn needs none of them.

    if name == "catalogue":
        return await catalogue.rows(settings)
    if name == "command":
        return await chat_command.answer(request.get("args", ""), request["workspace"], settings)
    return await media.understand(request, settings)
