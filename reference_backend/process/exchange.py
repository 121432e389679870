"""Run a process once: write its input, read both outputs, and never wait on it for ever."""

from collections.abc import AsyncIterable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream

from .. import limits
from ..config.environment import Environment
from ..errors import TurnError
from ..tasks import task_group
from ..text import plain
from .causes import explain
from .group import process_group
from .wire import Tail

_DRAIN_ROUNDS = 25
_DRAIN_ROUND_SECONDS = 0.02


async def exchange(
    argv: Sequence[str],
    *,
    cwd: Path,
    environment: Environment,
    stdin: bytes | AsyncIterable[bytes] = b"",
    on_stdout: Callable[[bytes], None],
    on_stderr: Callable[[bytes], None],
    on_start: Callable[[int], None] = lambda pid: None,
    answered: Callable[[], bool] = lambda: False,
) -> int | None:
    """Return the exit status, or None for a process that had to be ended.

    The exchange is over when the process exits or closes stdout, or once `answered` says so.
    The environment's private folder is removed if we are killed meanwhile.
    """
    over, drained = anyio.Event(), anyio.Event()
    open_streams = 2

    async def write() -> None:
        assert process.stdin
        # A process that does not read its input says why on stderr.
        with suppress(anyio.BrokenResourceError, ConnectionError):
            if isinstance(stdin, bytes):
                await process.stdin.send(stdin)
            else:
                async for data in stdin:
                    await process.stdin.send(data)
        await process.stdin.aclose()

    async def read(stream: ByteReceiveStream | None, consume: Callable[[bytes], None]) -> None:
        nonlocal open_streams
        assert stream
        async for data in stream:
            consume(data)
            if answered():
                over.set()
        open_streams -= 1
        if not open_streams:
            drained.set()
        if stream is process.stdout:
            over.set()

    async def watch() -> None:
        await process.wait()
        over.set()

    async with process_group(argv, cwd, environment) as process, task_group() as tasks:
        on_start(process.pid)
        tasks.start_soon(write)
        tasks.start_soon(read, process.stdout, on_stdout)
        tasks.start_soon(read, process.stderr, on_stderr)
        tasks.start_soon(watch)
        await over.wait()
        with anyio.move_on_after(limits.EXIT_GRACE_SECONDS):
            await process.wait()
        # A grandchild may hold the pipes open. Counting rounds rather than seconds means
        # that a stalled event loop cannot cost us output that is already in the pipe.
        for _ in range(_DRAIN_ROUNDS):
            if drained.is_set() or answered():
                break
            with anyio.move_on_after(_DRAIN_ROUND_SECONDS):
                await drained.wait()
        status = process.returncode
        tasks.cancel_scope.cancel()
    return status


async def probe(
    argv: Sequence[str], cwd: Path, environment: Environment, failure: TurnError
) -> str:
    """The answer to a short question, under a deadline. `failure` is for a cause we do not know."""
    stdout, stderr = Tail(limits.PROBE_OUTPUT_BYTES), Tail(limits.STDERR_BYTES)
    status = None
    with anyio.move_on_after(limits.PROBE_SECONDS):
        status = await exchange(
            argv, cwd=cwd, environment=environment, on_stdout=stdout.feed, on_stderr=stderr.feed
        )
    if status != 0:
        raise explain(f"{stdout.text}\n{stderr.text}", environment, failure)
    return plain(stdout.text)
