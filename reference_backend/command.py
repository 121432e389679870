"""The `cursor-backend` command."""

import json
import os
import sys
from typing import IO, Any, BinaryIO

import anyio
import click

from . import ErrorKind, Result, Session, Settings, TextDelta, ToolFinished, TurnOptions, limits
from .events import PlanProposed
from .modes import MODES, Mode
from .request import THINKING_LEVELS
from .settings import FORCE_MODES
from .tasks import on_stop_signal
from .terminal import plain
from .transports import TRANSPORTS, TransportName


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cursor-conformance")
def main() -> None:
    """Drive Cursor's CLI."""


def _parse_aliases(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    aliases = {}
    for pair in pairs:
        name, _equals, model = pair.partition("=")
        if not (name and model):
            raise click.BadParameter(f"{pair!r} is not of the form NAME=MODEL")
        aliases[name] = model
    return aliases


@main.command()
@click.argument("prompt", required=False)
@click.option("--command", metavar="PATH", help="Cursor's CLI, if it is not to be searched for.")
@click.option(
    "--transport",
    type=click.Choice(TRANSPORTS),
    default="print",
    show_default=True,
    help="How to talk to the CLI.",
)
@click.option(
    "--mode",
    type=click.Choice(MODES),
    default="code",
    show_default=True,
    help="Plan and chat change nothing.",
)
@click.option("--workspace", metavar="DIR", default=".", help="Where the agent works.")
@click.option("--model", metavar="MODEL", help="An id, an alias or cursor-agent/ID.")
@click.option("--thinking", type=click.Choice(THINKING_LEVELS), help="How hard the model thinks.")
@click.option("--resume", metavar="ID", help="Continue this chat.")
@click.option("--system-prompt-file", type=click.File("rb"), help="The system prompt, in UTF-8.")
@click.option("--image", "images", metavar="FILE", multiple=True, help="Attach an image.")
@click.option("--read-only", is_flag=True, help="Use ask mode, and never force.")
@click.option(
    "--force",
    type=click.Choice(FORCE_MODES),
    default="auto",
    show_default=True,
    help="Whether tools run without approval. With auto, only under --full-access.",
)
@click.option("--full-access", is_flag=True, help="Your policy is full access with approvals off.")
@click.option("--trust-hooks", is_flag=True, help="Let the workspace's hooks run.")
@click.option("--open-browser", is_flag=True, help="Over ACP, log in with a browser if need be.")
@click.option(
    "--alias",
    "aliases",
    metavar="NAME=MODEL",
    multiple=True,
    callback=_parse_aliases,
    help="Add a model alias.",
)
@click.option(
    "--extra-arg", "extra_args", metavar="ARG", multiple=True, help="Pass ARG to the CLI."
)
@click.option("--keep-env", metavar="NAME", multiple=True, help="Do not clear this credential.")
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    default=limits.TURN_SECONDS,
    show_default=True,
    help="The deadline for the whole turn.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not the reply.")
def run(
    prompt: str | None,
    workspace: str,
    resume: str | None,
    transport: TransportName,
    mode: Mode,
    system_prompt_file: BinaryIO | None,
    keep_env: tuple[str, ...],
    as_json: bool,
    **given: Any,
) -> None:
    """Take one turn. Without PROMPT, the prompt is read from standard input.

    Exits with 0 if the turn succeeded, 1 if it failed, and 2 for wrong use.
    """
    if prompt is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise click.UsageError("give a prompt, as an argument or on standard input")
        prompt = _read_text(sys.stdin.buffer)
    options = TurnOptions(
        model=given.pop("model"),
        thinking=given.pop("thinking"),
        images=given.pop("images"),
        system_prompt=_read_text(system_prompt_file) if system_prompt_file else None,
        read_only=given.pop("read_only"),
        timeout=given.pop("timeout"),
    )
    env = {name: os.environ[name] for name in keep_env if name in os.environ}
    try:
        settings = Settings(env=env, **given)
        session = Session(workspace, settings, resume=resume, transport=transport, mode=mode)
        result = anyio.run(_take_turn, session, prompt, options, not as_json)
    except BrokenPipeError:
        raise  # Click exits quietly.
    except OSError as error:
        _note(f"error: {error}")
        sys.exit(2)
    if as_json:
        click.echo(json.dumps(result.to_json()))
    elif result.error:
        _note(f"error ({result.error.kind}): {result.error.message}")
    elif sys.stderr.isatty():
        _note(f"to continue: --resume {result.session}")
    if result.error:
        sys.exit(2 if result.error.kind is ErrorKind.INVALID_INPUT else 1)


async def _take_turn(session: Session, prompt: str, options: TurnOptions, show: bool) -> Result:
    # In a thread, so that a reader who has stopped cannot stop the deadline too.
    in_thread = anyio.to_thread.run_sync
    streamed = []
    async with on_stop_signal(session.cancel), session.stream(prompt, **options) as turn:
        async for event in turn:
            match event:
                case TextDelta() if show:
                    streamed.append(event.text)
                    await in_thread(_write, sys.stdout, event.text)
                case PlanProposed():
                    await in_thread(_note, f"the agent proposes a plan:\n{event.text}")
                case ToolFinished(status="refused"):
                    await in_thread(_note, f"a {event.name} call was refused: {event.reason}")
    if streamed and not streamed[-1].endswith("\n"):
        _write(sys.stdout, "\n")
    if show and "".join(streamed) != turn.result.text:
        _note("the CLI corrected its reply, which follows in full")
        _write(sys.stdout, f"\n{turn.result.text}\n")
    return turn.result


def _read_text(file: BinaryIO) -> str:
    """Bytes that are not UTF-8, or one byte too many, are kept for the turn to refuse."""
    return file.read(limits.PROMPT_BYTES + 1).decode(errors="surrogateescape")


def _note(message: str) -> None:
    _write(sys.stderr, f"cursor-backend: {plain(message)}\n")


def _write(stream: IO[str], text: str) -> None:
    click.echo(
        (plain(text) if stream.isatty() else text).encode(errors="replace"), stream, nl=False
    )
