"""Small helpers for structured concurrency."""

import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TYPE_CHECKING, TypeVar

import anyio

if TYPE_CHECKING:
    from anyio.abc import TaskGroup

_T = TypeVar("_T")


def task_group() -> AbstractAsyncContextManager["TaskGroup"]:
    return ungrouped(anyio.create_task_group())


@asynccontextmanager
async def ungrouped(manager: AbstractAsyncContextManager[_T]) -> AsyncIterator[_T]:
    """Raise a group's lone exception as itself, so that `except` still catches it."""
    try:
        async with manager as entered:
            yield entered
        return
    except BaseExceptionGroup as group:
        if len(group.exceptions) > 1:
            raise
        lone = group.exceptions[0]
    raise lone


@asynccontextmanager
async def on_stop_signal(handler: Callable[[], None]) -> AsyncIterator[None]:
    """Call `handler` instead of dying. The workspace has to be restored first."""

    async def listen() -> None:
        async for _ in received:
            handler()

    # A signal that we were told to ignore, as by nohup, stays ignored.
    hangup = [signal.SIGHUP] if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN else []
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hangup) as received:
        async with task_group() as tasks:
            tasks.start_soon(listen)
            yield
            tasks.cancel_scope.cancel()
