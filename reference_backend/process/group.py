"""A child process that takes everything it started with it when it goes."""

import os
import signal
import subprocess
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

import anyio
from anyio.abc import Process

from .. import limits
from ..config.environment import Environment
from ..errors import ErrorKind, TurnError
from ..files import PrivateFolder

if TYPE_CHECKING:
    import psutil

_POLL_SECONDS = 0.01
# Its input names the group, and is closed by the system when we are gone.
_SCRIPT = '''read group || exit; read _
kill -s TERM -- "-$group" && sleep "$1" && kill -s KILL -- "-$group"
[ -z "$2" ] || rm -rf -- "$2"'''
_watchdogs: set[subprocess.Popen[bytes]] = set()


@asynccontextmanager
async def process_group(
    argv: Sequence[str], cwd: Path, environment: Environment
) -> AsyncIterator[Process]:
    await anyio.lowlevel.checkpoint_if_cancelled()
    with _watchdog(environment.private) as watcher:
        process = await _start(argv, cwd, environment.variables)
        try:
            watcher.write(b"%d\n" % process.pid)
            yield process
        finally:
            with anyio.CancelScope(shield=True):
                try:
                    await _end(process)
                finally:
                    await process.aclose()


async def _start(argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Process:
    try:
        with anyio.CancelScope(shield=True):
            process = await anyio.open_process(argv, cwd=cwd, env=env, start_new_session=True)
    except OSError as error:
        raise TurnError(ErrorKind.NOT_INSTALLED, f"cannot run {argv[0]}: {error}") from error
    except ValueError as error:
        raise TurnError(ErrorKind.INVALID_INPUT, f"bad argument or variable: {error}") from error
    return process


async def _end(leader: Process) -> None:
    if leader.returncode is not None and not _signal_group(leader.pid, 0):
        return
    import psutil  # Slow to import, and a turn that ends well does not get here.

    family = _family(leader)
    for number in (signal.SIGTERM, signal.SIGKILL):
        _signal_group(leader.pid, number)
        for member in family:
            with suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(member.pid) != leader.pid:
                    member.send_signal(number)
        with anyio.move_on_after(limits.TERM_GRACE_SECONDS):
            while any(map(is_alive, family)):
                await anyio.sleep(_POLL_SECONDS)


def _signal_group(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):  # macOS says EPERM for a group of zombies.
        return False
    return True


def _family(leader: Process) -> set["psutil.Process"]:
    """The leader's session, and descendants that left it but can still be traced."""
    import psutil

    family = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if os.getsid(pid) == leader.pid:
                family.add(psutil.Process(pid))
    if leader.returncode is None:
        with suppress(psutil.Error):
            family.update(psutil.Process(leader.pid).children(recursive=True))
    return family


def is_alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def commands_of(pid: int) -> dict[str, "psutil.Process"]:
    """A process's descendants, by the command that each would be running as a shell."""
    import psutil

    commands = {}
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                words = child.cmdline()
                # A shell has it as its last argument, unless it has become that very program.
                commands[words[-1].strip() if "-c" in words else " ".join(words)] = child
    return commands


def _let_go() -> None:
    """A forked child, as in `multiprocessing`, would keep that input open after our death."""
    while _watchdogs:
        if stdin := _watchdogs.pop().stdin:
            stdin.close()


os.register_at_fork(after_in_child=_let_go)


@contextmanager
def _watchdog(private: PrivateFolder | None) -> Iterator[IO[bytes]]:
    """Ends the group and removes its folder if we are killed. Start it first, as that is slow."""
    with subprocess.Popen(
        [
            "/bin/sh",
            "-c",
            _SCRIPT,
            "cursor-backend",
            f"{limits.TERM_GRACE_SECONDS:g}",
            private.name if private else "",
        ],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={},
        start_new_session=True,  # It must outlive a signal to our own group.
    ) as shell:
        assert shell.stdin
        _watchdogs.add(shell)
        try:
            yield shell.stdin
        finally:
            _watchdogs.discard(shell)
            shell.kill()
