"""Run a command's work, so that neither a signal nor an error leaves a traceback or a process."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from .. import ErrorKind, TurnError
from ..errors import outcome
from ..tasks import on_stop_signal
from .output import finish

T = TypeVar("T")
CANCELLED = TurnError(ErrorKind.CANCELLED, "the command was cancelled")


def complete(work: Callable[[], Awaitable[T]], *, as_json: bool) -> T:
    """The work's result. If it raises instead, the command ends."""
    try:
        return anyio.run(work)
    except TurnError as error:
        finish(outcome(error), "", error, as_json=as_json)


def stoppable(work: Callable[[], Awaitable[T]]) -> Callable[[], Awaitable[T]]:
    """A stop signal cancels the work, and raises `CANCELLED`."""

    async def watched() -> T:
        scope = anyio.CancelScope()
        async with on_stop_signal(scope.cancel):
            with scope:
                return await work()
        raise CANCELLED

    return watched
