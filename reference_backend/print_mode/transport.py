"""Run one turn in print mode."""

from .. import limits
from ..buffers import Tail
from ..causes import excerpt, explain
from ..errors import ErrorKind, TurnError
from ..exchange import exchange
from ..launch import Launch
from ..progress import Progress
from .argv import DROPPABLE_FLAGS, build_argv
from .decoder import Decoder


async def run_turn(launch: Launch, progress: Progress) -> None:
    """Return once `progress` has succeeded, or raise `TurnError`."""
    dropped: set[str] = set()
    while True:
        try:
            return await _attempt(build_argv(launch, dropped), launch, progress)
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
    if status is None:
        ending = "closed its output"
    elif status < 0:
        ending = f"was killed by signal {-status}"
    else:
        ending = f"exited with status {status}"
    message = f"the CLI {ending} without a result"
    if decoder.dropped_lines:
        message += f" (a line over {limits.LINE_BYTES // limits.MIB} MiB was skipped)"
    return TurnError(ErrorKind.CRASHED if status else ErrorKind.NO_RESULT, message)
