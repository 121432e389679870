"""Run one turn in print mode."""

import math
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import anyio

from ..config.options import CLI_MODES, TransportName
from ..errors import ErrorKind, TurnError
from ..mcp.delivery import delivered
from ..mcp.health import unanswered, was_contacted
from ..mcp.servers import servers_not_loaded
from ..models.choice import FAMILY_ALIASES, choose_model, model_name
from ..models.listing import cached_listing
from ..process.causes import ended, excerpt, explain, quoting
from ..process.exchange import exchange
from ..text import unescaped
from ..turn.chats import PrintLedger
from ..turn.progress import Progress
from ..turn.transport import Launch, Transport, lacks_flag
from .decoder import Decoder

_DROPPABLE_FLAGS = ("--trust", "--stream-partial-output")
"""A build from before one of these runs the turn just as well without it."""


class PrintTransport(Transport):
    name: TransportName = "print"
    ledger = PrintLedger

    async def run_turn(self, launch: Launch, progress: Progress) -> None:
        model = await _choose_model(launch, refresh=False)
        try:
            await _run(launch, model, progress)
        except TurnError as error:
            if error.kind is not ErrorKind.UNKNOWN_MODEL or progress.session:
                raise
            # The cached list may have gone stale, and nothing has been spent yet.
            if (fresh := await _choose_model(launch, refresh=True)) == model:
                raise
            await _run(launch, fresh, progress)


async def _choose_model(launch: Launch, *, refresh: bool) -> str:
    request, aliases = launch.request, launch.settings.aliases
    name = request.model is not None and model_name(request.model, aliases)
    if name and not request.thinking and name not in FAMILY_ALIASES:
        return name  # The list could add nothing, and may take a CLI of its own.
    listing = await cached_listing(launch, launch.user_config, refresh=refresh)
    return choose_model(request.model, request.thinking, aliases, listing)


async def _run(launch: Launch, model: str, progress: Progress) -> None:
    progress.model = model
    async with delivered(launch) as (launch, plugin):
        folder = launch.environment.config_dir
        for name, content in launch.images.items():
            (folder / name).write_bytes(content)
        lacking: set[str] = set()
        while not progress.succeeded:
            try:
                await _attempt(*_command(launch, model, plugin, lacking), progress)
            except TurnError as error:
                if progress.session:
                    raise
                if plugin and lacks_flag(error, "--plugin-dir"):
                    raise servers_not_loaded("this build of the CLI has no --plugin-dir") from None
                unknown = {f for f in (*_DROPPABLE_FLAGS, "--image") if lacks_flag(error, f)}
                if unknown <= lacking:
                    raise
                lacking |= unknown
        if plugin and not was_contacted(folder):
            progress.reject()
            raise servers_not_loaded(
                "the CLI did not load their plugin; your team may forbid local plugins"
            )
        if failure := unanswered(launch.servers, folder):
            progress.reject()
            raise failure


async def _attempt(argv: list[str], launch: Launch, progress: Progress) -> None:
    decoder = Decoder(progress)
    seconds = launch.settings.startup_timeout
    status = None

    def on_stdout(data: bytes) -> None:
        if b"{" in data:  # After its first event, a healthy turn may be silent for minutes.
            silence.deadline = math.inf
        decoder.feed(data)

    try:
        with anyio.move_on_after(seconds) as silence:
            status = await exchange(
                argv,
                cwd=launch.workspace,
                environment=launch.environment,
                stdin=launch.prompt.encode(),
                on_stdout=on_stdout,
                on_stderr=decoder.stderr.feed,
                answered=lambda: decoder.settled,
            )
    finally:
        decoder.close()
        output = decoder.output(decoder.reported_error or "")
        if not progress.succeeded:
            progress.diagnostics = excerpt(output, launch.environment)
    if progress.succeeded:
        return
    if silence.cancelled_caught:
        mute = f"the CLI did not start the turn in {seconds:g} s, which is the startup timeout"
        raise quoting(TurnError(ErrorKind.TIMEOUT, mute), progress.diagnostics)
    if decoder.reported_error is None:
        raise ended(status, output, launch.environment)
    reported = TurnError(ErrorKind.AGENT_ERROR, "the CLI reported an error")
    raise explain(output, launch.environment, reported)


def _command(
    launch: Launch, model: str, plugin: Path | None, without: Collection[str]
) -> tuple[list[str], Launch]:
    """The prompt is never on the command line."""
    argv = [str(launch.command), "-p", "--output-format", "stream-json"]
    argv += [flag for flag in _DROPPABLE_FLAGS if flag not in without]
    argv += ["--model", model]
    if launch.resume:
        argv += ["--resume", launch.resume]
    if launch.read_only:
        argv += ["--mode", CLI_MODES[launch.mode]]
    if launch.force == "always":
        argv.append("--force")
    if plugin:
        argv += ["--plugin-dir", str(plugin)]
    images = [str(launch.environment.config_dir / name) for name in launch.images]
    if "--image" in without:  # The model then reads them with a tool.
        listed = "\n".join(["Attached images:", *map(unescaped, images)])
        launch = replace(launch, prompt=f"{launch.prompt}\n\n{listed}")
    else:
        argv += [word for image in images for word in ("--image", image)]
    return [*argv, *launch.project_flags, *launch.settings.cli_args], launch
