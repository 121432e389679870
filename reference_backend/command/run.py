"""`cursor-backend run`."""

import sys
from collections.abc import Iterable
from itertools import groupby
from typing import Any, cast

import anyio
import click

import reference_backend as backend

from ..choices import FORCE_MODES, MODES
from ..config.extra_args import is_inline
from ..tasks import on_stop_signal
from . import options
from .output import finish, note, write
from .running import complete


def _file_or_json(context: click.Context, option: click.Parameter, given: str | None) -> object:
    if given is None or is_inline(given):
        return given
    return click.Path(exists=True, dir_okay=False).convert(given, option, context)


@click.command()
@click.argument("prompt", required=False)
@options.model
@options.turn
@options.workspace
@click.option("--resume", metavar="ID", help="Continue this chat.")
@click.option(
    "--mode",
    type=click.Choice(MODES),
    default="code",
    show_default=True,
    help="Plan and chat change nothing.",
)
@click.option("--read-only", is_flag=True, help="Use ask mode, and never force.")
@click.option(
    "--force",
    type=click.Choice(FORCE_MODES),
    help="Whether tools run without approval. With auto, the default, only under --full-access.",
)
@click.option("--full-access", is_flag=True, help="Your policy is full access with approvals off.")
@click.option(
    "--mcp-config",
    metavar="FILE",
    callback=_file_or_json,
    help="MCP servers for this turn, in Claude's format.",
)
@click.option(
    "--strict-mcp-config",
    is_flag=True,
    expose_value=False,
    help="Accepted, as Claude does. The workspace's servers are not approved in any case.",
)
@click.option("--tools-when-read-only", is_flag=True, help="Give a read-only turn the servers too.")
@options.transport
@click.option("--open-browser", is_flag=True, help="Over ACP, log in with a browser if need be.")
@click.option(
    "--extra-arg", "extra_args", metavar="ARG", multiple=True, help="Pass ARG to the CLI."
)
@options.cli
@options.common
def run(prompt: str | None, as_json: bool, **flags: Any) -> None:
    """Take one turn, and stream the reply.

    Without PROMPT, the prompt is read from standard input.
    """
    text, turn = options.prompt_or_stdin(prompt), options.turn_options(flags)

    async def take_turn() -> backend.Result:
        session = backend.Session(
            flags["workspace"],
            options.settings_of(flags),
            resume=flags["resume"],
            transport=flags["transport"],
            mode=flags["mode"],
        )
        return await _follow(session, text, turn, show=not as_json)

    result = complete(take_turn, as_json=as_json)
    if result.ok and not as_json and sys.stderr and sys.stderr.isatty():
        note(f"to continue: --resume {result.session}")
    finish(result.to_json(), "", result.error, as_json=as_json)


async def _follow(
    session: "backend.Session", prompt: str, options: "backend.TurnOptions", *, show: bool
) -> "backend.Result":
    streamed = []

    def tell(events: Iterable[backend.Event]) -> None:
        for kind, alike in groupby(events, type):
            if kind is not backend.TextDelta:
                for message in filter(None, map(_remark, alike)):
                    note(message)
            elif show:
                streamed.append("".join(cast(backend.TextDelta, each).text for each in alike))
                write(sys.stdout, streamed[-1])

    async with on_stop_signal(session.cancel), session.stream(prompt, **options) as turn:
        async for event in turn:
            # In a thread, so that a reader who has stopped cannot stop the deadline too.
            await anyio.to_thread.run_sync(tell, [event, *turn.arrived()])
    if streamed and not streamed[-1].endswith("\n"):
        write(sys.stdout, "\n")
    if show and "".join(streamed) != turn.result.text:
        note("the CLI corrected its reply, which follows in full")
        write(sys.stdout, f"\n{turn.result.text}\n")
    return turn.result


def _remark(event: "backend.Event") -> str | None:
    match event:
        case backend.PlanProposed():
            return f"the agent proposes a plan:\n{event.text}"
        case backend.ToolFinished(status="refused"):
            return f"a {event.name} call was refused: {event.reason}"
    return None
