"""Locks between processes. The system drops them when their holder dies."""

import fcntl
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import anyio

from .. import limits

SHARED, EXCLUSIVE, AT_ONCE = fcntl.LOCK_SH, fcntl.LOCK_EX, fcntl.LOCK_NB


@contextmanager
def locked(path: Path, how: int, flags: int = os.O_RDWR) -> Iterator[None]:
    descriptor = os.open(path, flags, 0o600)
    try:
        fcntl.flock(descriptor, how)
        try:
            yield
        finally:
            # Closing would not do: a child that is being forked holds the descriptor for a moment.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
    finally:
        os.close(descriptor)


def is_barred(path: Path, how: int, flags: int = os.O_RDWR) -> bool:
    try:
        with locked(path, how | AT_ONCE, flags):
            return False
    except BlockingIOError:
        return True


@contextmanager
def gate(path: Path, how: int = EXCLUSIVE) -> Iterator[None]:
    """A lock file can never be deleted safely, so callers use a bounded number of names."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(path, how, os.O_RDWR | os.O_CREAT):
        yield


@asynccontextmanager
async def awaited_gate(path: Path) -> AsyncIterator[None]:
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(gate(path, EXCLUSIVE | AT_ONCE))
                break
            except BlockingIOError:
                await anyio.sleep(limits.POLL_SECONDS)
        yield
