"""Puts the fake in a folder, and lets a test steer and watch it there."""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .calls import Call, LogReader, Record, group_calls
from .launchers import InstallError, is_launcher, refuse_other_programs, write_launcher
from .profiles import load_profile
from .runtime import call_log, cli, faults, home
from .runtime.files import replace_file
from .scripts import Script, compile_script

if TYPE_CHECKING:
    import psutil

NAMES = ("cursor-agent", "agent")
# What calls leave behind, and then all else that the fake writes or removes in its folder.
TRACES = (call_log.FILE_NAME, cli.STATE_FOLDER, home.SUBSTITUTE_FOLDER, faults.RELEASE_FILE)
OWN_FILES = (*TRACES, cli.SETUP_FILE, cli.COMPILED_FILE)


def _refuse_any(folder: Path, names: Sequence[str], advice: str) -> None:
    if taken := [folder / name for name in names if (folder / name).exists()]:
        raise InstallError(f"{taken[0]} is not the fake's; {advice}")


class FakeCursorAgent:
    """Installs the fake in `directory`, with an empty call log.

    Calls write only in `state_directory`, which by default is the same folder.
    """

    # The module whose `main` the executables run.
    entry = "fake_cursor_agent.runtime.main"
    # In a portable folder, where they find it.
    _library: str | None = None

    def __init__(
        self,
        directory: Path | str,
        script: Script = None,
        cli_version: str | None = None,
        names: Sequence[str] = NAMES,
        *,
        state_directory: Path | str | None = None,
    ) -> None:
        self.directory = Path(directory).resolve()
        self.state_directory = Path(state_directory or directory).resolve()
        self._given_state = state_directory
        self.path = self.directory / names[0]
        # Refuse a bad script or version before anything is written.
        compiled = self._compile(script)
        load_profile(cli_version)
        self._claim_state_directory()
        self._write_launchers(names)
        self.state_directory.mkdir(parents=True, exist_ok=True)
        self.use_version(cli_version)
        self._start_over(compiled)
        log = self.state_directory / call_log.FILE_NAME
        log.write_bytes(b"")
        log.chmod(0o600)
        self.log = LogReader(log)

    def _compile(self, script: Script) -> dict[str, Any]:
        own = self.directory / cli.SCRIPT_FILE
        if not own.exists():
            return compile_script(script)
        if script is None or (not isinstance(script, Mapping) and own.samefile(script)):
            return compile_script(own)
        raise InstallError(f"{own} would be played in place of this script; remove it first")

    def _claim_state_directory(self) -> None:
        """What is there gets removed, so a call log must show that it is a fake's."""
        folder = self.state_directory
        if folder == self.directory:
            return
        with suppress(FileNotFoundError), (folder / call_log.FILE_NAME).open("rb") as log:
            if log.read(9) in (b"", b'{"call":"'):
                return
        _refuse_any(folder, TRACES, "keep the state in a different folder")

    def _write_launchers(self, names: Sequence[str]) -> None:
        refuse_other_programs(self.directory / name for name in names)
        if not any(is_launcher(self.directory / name) for name in (*NAMES, *names)):
            _refuse_any(self.directory, OWN_FILES, "install into a different folder")
        for name in names:
            write_launcher(self.directory / name, self.entry, self._library)

    def use_version(self, cli_version: str | None) -> None:
        """From the next call on, as when the real CLI updates itself."""
        self._write(cli.SETUP_FILE, {"profile": load_profile(cli_version), **self._places()})

    def _places(self) -> dict[str, Any]:
        """Where calls write, and any of the user's own folders that only the environment names."""
        own_home = os.path.realpath(Path.home()) == home.account_home()
        configured = home.configured_folder() if own_home else None
        state = "" if self.state_directory == self.directory else str(self.state_directory)
        return {"state": state, "real_folders": [os.path.abspath(configured)] if configured else []}

    def script(self, script: Script) -> None:
        """Start over with this script: its data, or the path of its file."""
        self._start_over(self._compile(script))

    def _start_over(self, compiled: Mapping[str, Any]) -> None:
        self.play(compiled)
        shutil.rmtree(self.state_directory / cli.STATE_FOLDER, ignore_errors=True)

    def play(self, compiled: Mapping[str, Any]) -> None:
        """Change the compiled script, and keep whoever is logged in."""
        self._write(cli.COMPILED_FILE, compiled)
        for count in (self.state_directory / cli.STATE_FOLDER).glob(f"{cli.TURNS_TAKEN}*"):
            count.unlink(missing_ok=True)
        (self.state_directory / faults.RELEASE_FILE).unlink(missing_ok=True)

    def _write(self, name: str, data: Mapping[str, Any]) -> None:
        replace_file(self.directory / name, json.dumps(data))

    def records(self) -> list[Record]:
        return self.log.records()

    def calls(self) -> list[Call]:
        return group_calls(self.records())

    def turns(self) -> list[Record]:
        return [record for record in self.records() if record["type"] == "turn"]

    def wait_for(self, what: str, count: int = 1, timeout: float = 30) -> Record:
        """Wait for the `count`th record of a type (`turn`, `exit`) or fault (`hang`, `hold`)."""
        deadline = time.monotonic() + timeout
        while True:
            found = [r for r in self.records() if what in (r["type"], r.get("step"))]
            if len(found) >= count:
                return found[count - 1]
            if time.monotonic() > deadline:
                raise TimeoutError(f"the call log has {len(found)} of {count} '{what}' records")
            time.sleep(faults.POLL_SECONDS)

    def release(self) -> None:
        """Let one `hold` step go on, now or when it is reached."""
        (self.state_directory / faults.RELEASE_FILE).touch()

    def processes(self) -> list[psutil.Process]:
        """The logged processes that are still running."""
        import psutil

        running = []
        for record in self.records():
            if "pid" in record:
                with suppress(psutil.Error):
                    process = psutil.Process(record["pid"])
                    # An id may have passed to another program since.
                    if any(self._is_launcher(word, process) for word in process.cmdline()[2:3]):
                        running.append(process)
        return running

    def _is_launcher(self, word: str, process: psutil.Process) -> bool:
        # A call that hides its environment hides its folder too.
        path = Path(word) if os.path.isabs(word) else Path(process.cwd(), word)
        return path.resolve().parent == self.directory

    def stop(self) -> None:
        """End whatever is still running."""
        import psutil

        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
