"""`cursor-backend describe`."""

import json
from functools import partial
from typing import Any, BinaryIO

import click

from .. import limits
from ..media import description
from . import options
from .output import finish
from .running import complete, stoppable


def _parse_schema(_: click.Context, __: click.Parameter, file: BinaryIO | None) -> object:
    if file is None:
        return None
    try:
        schema = json.loads(file.read(limits.CONFIG_BYTES))
    except (OSError, RecursionError, ValueError) as error:
        raise click.BadParameter(f"it cannot be read as JSON: {error}") from None
    if not isinstance(schema, dict):
        raise click.BadParameter("it is not a JSON object")
    return schema


@click.command()
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True)
@click.option(
    "--prompt", default=description.PROMPT, help="What to ask, in place of a description."
)
@click.option(
    "--schema",
    type=click.File("rb"),
    callback=_parse_schema,
    help="Print data that fits this JSON Schema.",
)
@options.model
@options.timeout(description.SECONDS)
@options.transport
@options.cli
@options.common
def describe(images: tuple[str, ...], prompt: str, as_json: bool, **flags: Any) -> None:
    """Describe images, or extract data from them.

    The turn is read-only, and runs in a temporary workspace.
    """
    given = {name: flags[name] for name in ("schema", "model", "timeout", "transport")}
    work = partial(
        description.describe, images, prompt, settings=options.settings_of(flags), **given
    )
    found = complete(stoppable(work), as_json=as_json)
    text = found.text if flags["schema"] is None else json.dumps(found.data, indent=2)
    finish(found.to_json(), text if found.ok else "", found.error, as_json=as_json)
