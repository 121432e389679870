"""`cursor-backend broadcast`."""

import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import click

import reference_backend as backend

from .. import TurnError
from . import options
from .columns import side_by_side
from .output import error_line, exit_status, note, show
from .running import CANCELLED, complete, stoppable


def _name_targets(_: click.Context, __: click.Parameter, targets: tuple[str, ...]) -> list[str]:
    from ..broadcasting import named_targets

    try:
        return list(named_targets(targets))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.argument("prompt", required=False)
@click.option(
    "--to",
    "targets",
    metavar="TARGET",
    multiple=True,
    required=True,
    callback=_name_targets,
    help="MODEL, MODEL@ACCOUNT or @ACCOUNT. Give it once for each.",
)
@click.option("--allow-edits", is_flag=True, help="Let every target change the one workspace.")
@options.turn
@options.workspace
@options.transport
@options.cli
@options.common
def broadcast(prompt: str | None, targets: list[str], as_json: bool, **flags: Any) -> None:
    """Ask several models or accounts at once.

    The turns are read-only. Without PROMPT, the prompt is read from standard input.
    """
    results = dict.fromkeys(targets, backend.Result("", None, None, None, (), CANCELLED))

    def arrived(name: str, result: backend.Result) -> None:
        results[name] = result
        if sys.stderr and sys.stderr.isatty():
            note(f"{name} {'answered' if result.ok else 'failed'}")

    ask = partial(
        backend.broadcast,
        options.prompt_or_stdin(prompt),
        targets,
        workspace=flags["workspace"],
        settings=options.settings_of(flags),
        transport=flags["transport"],
        on_result=arrived,
        **options.turn_options({**flags, "read_only": not flags["allow_edits"]}),
    )

    async def collect() -> None:
        with suppress(TurnError):  # After a signal, what has arrived is shown all the same.
            await stoppable(ask)()

    complete(collect, as_json=as_json)
    statuses = {exit_status(result.error) for result in results.values()}
    answers = {name: result.to_json() for name, result in results.items()}
    show({"ok": statuses == {0}, "answers": answers}, _render(results), as_json=as_json)
    sys.exit(statuses.pop() if len(statuses) == 1 else 1)


def _render(results: Mapping[str, "backend.Result"]) -> str:
    texts = {
        name: f"{each.text}\n\n{error_line(each.error)}".lstrip() if each.error else each.text
        for name, each in results.items()
    }
    if sys.stdout and sys.stdout.isatty():
        return side_by_side(texts, shutil.get_terminal_size().columns)
    return "\n\n".join(f"== {name} ==\n{text}" for name, text in texts.items())
