"""Run one turn in print mode."""

from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from .. import limits
from ..environment import Environment
from ..errors import ErrorKind, TurnError
from ..models.catalogue import Catalogue
from ..models.choice import choose_model
from ..process.buffers import Tail
from ..process.causes import excerpt, explain, unfinished
from ..process.exchange import exchange
from ..turn.chats import Ledger, PrintLedger
from ..turn.launch import Launch
from ..turn.progress import Progress
from .argv import DROPPABLE_FLAGS, build_argv
from .decoder import Decoder


class PrintTransport:
    stages_images = True
    stages_servers = True
    relays_questions = False

    def __init__(self) -> None:
        self._catalogue = Catalogue()

    def opened(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    def ledger(self, workspace: Path, environment: Environment) -> Ledger:
        return PrintLedger(workspace, environment)

    async def run_turn(self, launch: Launch, progress: Progress) -> None:
        model = await self._choose_model(launch, refresh=False)
        try:
            await _run(launch, model, progress)
        except TurnError as error:
            if error.kind is not ErrorKind.UNKNOWN_MODEL or progress.session:
                raise
            # The cached list may have gone stale, and nothing has been spent yet.
            if (fresh := await self._choose_model(launch, refresh=True)) == model:
                raise
            await _run(launch, fresh, progress)

    async def _choose_model(self, launch: Launch, *, refresh: bool) -> str:
        listing = await self._catalogue.listing(
            launch.command, launch.environment, launch.user_config, refresh=refresh
        )
        request = launch.request
        return choose_model(request.model, request.thinking, launch.settings.aliases, listing)


async def _run(launch: Launch, model: str, progress: Progress) -> None:
    progress.model = model
    dropped: set[str] = set()
    while True:
        try:
            with launch.config.copied(launch.environment) as private:
                argv = build_argv(launch, model, dropped)
                return await _attempt(argv, replace(launch, environment=private), progress)
        except TurnError as error:
            unknown = {f for f in DROPPABLE_FLAGS if f"unknown option '{f}'" in error.message}
            if progress.session or unknown <= dropped:
                raise
            dropped |= unknown


async def _attempt(argv: list[str], launch: Launch, progress: Progress) -> None:
    decoder = Decoder(progress)
    stderr = Tail(limits.STDERR_BYTES)
    try:
        status = await exchange(
            argv,
            cwd=launch.workspace,
            env=launch.environment.variables,
            stdin=launch.prompt.encode(),
            on_stdout=decoder.feed,
            on_stderr=stderr.feed,
            answered=lambda: decoder.settled,
        )
    finally:
        decoder.close()
        output = "\n".join([decoder.noise.text, stderr.text, decoder.reported_error or ""])
        output = output[-limits.STDERR_BYTES :]
        if not progress.succeeded:
            progress.diagnostics = excerpt(output, launch.environment)
    if not progress.succeeded:
        raise explain(output, launch.environment, _failure(decoder, status))


def _failure(decoder: Decoder, status: int | None) -> TurnError:
    if decoder.reported_error is not None:
        return TurnError(ErrorKind.AGENT_ERROR, "the CLI reported an error")
    return unfinished(status)
