"""Starts a host's process, and ends it with everything that it started."""

import os
import re
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

KEPT_STDERR = 16_000
MARK_VARIABLE = "CURSOR_CONFORMANCE_SCRATCH"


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
            )
        self.stdin: IO[Any] | None = self._popen.stdin
        self.stdout: IO[Any] | None = self._popen.stdout
        threading.Thread(target=self._wait, daemon=True).start()

    def _wait(self) -> None:
        self._popen.wait()
        self.ended.set()

    @property
    def exit_code(self) -> int | None:
        return self._popen.returncode

    def stderr_tail(self) -> str:
        with self._stderr_path.open("rb") as file:
            is_cut = file.seek(max(0, self._stderr_path.stat().st_size - KEPT_STDERR)) > 0
            tail = file.read(KEPT_STDERR).decode(errors="replace")
        # The word that was cut may be the end of a secret, which could not be recognised.
        return (re.sub(r"^\S+", "…", tail) if is_cut else tail).strip()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        self.ended.wait()


def kill_marked(mark: str) -> None:
    """Ends what inherited this scenario's mark, such as a daemon that left the host's group."""
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARK_VARIABLE) == mark:
                process.kill()
