"""Small helpers for structured concurrency."""

import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio
from anyio.abc import TaskGroup


@asynccontextmanager
async def task_group() -> AsyncIterator[TaskGroup]:
    """A task group that raises a lone exception as itself, so that `except` still catches it."""
    try:
        async with anyio.create_task_group() as tasks:
            yield tasks
        return
    except BaseExceptionGroup as group:
        if len(group.exceptions) > 1:
            raise
        lone = group.exceptions[0]
    raise lone


@asynccontextmanager
async def on_stop_signal(handler: Callable[[], None]) -> AsyncIterator[None]:
    """Call `handler` instead of dying. The CLI has its own session, so it would outlive us."""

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
