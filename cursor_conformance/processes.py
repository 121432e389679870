"""Starts a host's process, and ends it with everything that it started."""

import os
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

KEPT_STDERR = 4000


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
            file.seek(max(0, self._stderr_path.stat().st_size - KEPT_STDERR))
            return file.read(KEPT_STDERR).decode(errors="replace").strip()

    def kill(self) -> None:
        descendants = []
        if not self.ended.is_set():
            with suppress(psutil.Error):
                descendants = psutil.Process(self._popen.pid).children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        self.ended.wait()
