"""Starts a host's process, and ends it with everything that it started."""

import hashlib
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import psutil

from ..limits import KEPT_STDERR, LONGEST_LINE, MOST_LINES, MOST_OUTPUT

MARK_VARIABLE = "CURSOR_CONFORMANCE_SCRATCH"
# A Linux process can hide its environment, as the real CLI does, but not its limits. So the mark
# is also the value of this one, RLIMIT_LOCKS, which is inherited and has no effect.
MARK_LIMIT = 10
# A process that is stuck in the kernel outlasts even SIGKILL.
KILL_SECONDS = 10


class HostProcess:
    """Output that is not read live goes to files, so that a daemon cannot hold a pipe open."""

    def __init__(
        self, command: list[str], cwd: Path, env: dict[str, str], logs: Path, *, piped: bool = False
    ) -> None:
        self.stdout_path = logs.with_suffix(".stdout")
        self._stderr_path = logs.with_suffix(".stderr")
        self.ended = threading.Event()
        with self.stdout_path.open("wb") as stdout, self._stderr_path.open("wb") as stderr:
            self._popen = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else stdout,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=marking(env),
            )
        self.stdin: IO[Any] | None = self._popen.stdin
        self._is_pipe_flooded = self.was_terminated = False
        threading.Thread(target=self._wait, daemon=True).start()

    def _wait(self) -> None:
        self._popen.wait()
        self.ended.set()

    @property
    def exit_code(self) -> int | None:
        return self._popen.returncode

    def lines(self) -> Iterator[bytes]:
        """A piped stdout, up to the limits."""
        assert self._popen.stdout
        budget = MOST_OUTPUT
        with self._popen.stdout as stream:
            for count in range(MOST_LINES + 1):
                if not (line := stream.readline(LONGEST_LINE + 1)):
                    return
                budget -= len(line)
                if count == MOST_LINES or budget < 0 or len(line) > LONGEST_LINE:
                    break
                yield line
            self._is_pipe_flooded = True

    def has_flooded(self) -> bool:
        sizes = (path.stat().st_size for path in (self.stdout_path, self._stderr_path))
        return self._is_pipe_flooded or max(sizes) > MOST_OUTPUT

    def stderr_tail(self) -> str:
        with self._stderr_path.open("rb") as file:
            is_cut = file.seek(max(0, self._stderr_path.stat().st_size - KEPT_STDERR)) > 0
            tail = file.read(KEPT_STDERR).decode(errors="replace")
        # The word that was cut may be the end of a secret, which could not be recognised.
        return (re.sub(r"^\S*", "…", tail, count=1) if is_cut else tail).strip()

    def terminate(self) -> None:
        self.was_terminated = True
        self._popen.terminate()

    def kill(self) -> None:
        family = []
        with suppress(psutil.Error):
            if not self.ended.is_set():
                family = psutil.Process(self._popen.pid).children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        _kill_all(family)
        self.ended.wait(KILL_SECONDS)


def marking(env: Mapping[str, str]) -> Callable[[], None] | None:
    """What a child calls, before it starts its program, to take on the mark that is in `env`."""
    if sys.platform != "linux" or MARK_VARIABLE not in env:
        return None
    limits = (_as_number(env[MARK_VARIABLE]), resource.RLIM_INFINITY)
    is_free = resource.getrlimit(MARK_LIMIT)[1] == resource.RLIM_INFINITY
    return partial(resource.setrlimit, MARK_LIMIT, limits) if is_free else None


def _as_number(mark: str) -> int:
    return int.from_bytes(hashlib.sha256(os.fsencode(mark)).digest()[:7])


def kill_marked(mark: str, older: Collection[int] = ()) -> None:
    """Ends what inherited this scenario's mark, such as a daemon that left the host's group."""
    ended: set[psutil.Process] = set()
    give_up = time.monotonic() + KILL_SECONDS
    # Again and again, because one may have forked while the list was being made.
    while time.monotonic() < give_up and (found := set(marked(mark, older)) - ended):
        _kill_all(found)
        ended |= found


def marked(mark: str, older: Collection[int] = ()) -> list[psutil.Process]:
    """With their children. Processes that are `older` than the mark need not be looked at."""
    found: dict[int, psutil.Process] = {}
    for pid in sorted(set(psutil.pids()).difference(older)):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.ppid() in found or _has_mark(process, mark):
                found[pid] = process
    return list(found.values())


def _has_mark(process: psutil.Process, mark: str) -> bool:
    if sys.platform == "linux" and process.rlimit(MARK_LIMIT)[0] == _as_number(mark):
        return True
    return process.environ().get(MARK_VARIABLE) == mark


def _kill_all(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
