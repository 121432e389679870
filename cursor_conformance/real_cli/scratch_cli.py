"""Runs the CLI in scratch folders and under a deadline, and ends whatever it leaves behind."""

import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty, Queue
from typing import Any

from fake_cursor_agent.interface import replace_file

from ..errors import WrongUse
from ..judge.attempts import json_objects
from ..run.processes import MARK_VARIABLE, HostProcess, kill_marked
from ..run.scratch import INHERITED, temporary_folder
from ..scrubbing import for_a_recording
from ..terminal import LONGEST_MESSAGE, cut, without_colour
from . import guard
from .credential import Credential, cli_variables
from .deny_rules import PROJECT_FILE, USER_FILE, deny_rules, project_settings, user_settings
from .listings import ModelList, read_models
from .tool_calls import Ledger, Wire

PROBE_SECONDS = 60
TURN_SECONDS = 300
# For a turn that has given its result, or has been cancelled.
ENDING_SECONDS = 15
# A daemon that the CLI left may hold its output open.
DRAINING_SECONDS = 3
# The interactive interface never ends by itself, and a refusal comes at once.
TERMINAL_SECONDS = 10
# With a new HOME each time, the CLI would otherwise fetch an update again and again.
NO_UPDATE = "--disable-auto-update"
UNDER_A_TERMINAL = [sys.executable, "-ISc", "import pty, sys; pty.spawn(sys.argv[1:])"]


class CliTrouble(WrongUse):
    """The CLI cannot be used. This is an error, never a skip."""


@dataclass(frozen=True)
class Place:
    """A HOME and a workspace that no other probe has touched."""

    workspace: Path
    env: dict[str, str]
    ledger: Ledger
    deny_rules: list[str]

    def write(self, files: Mapping[str, object]) -> None:
        for name, content in files.items():
            text = content if isinstance(content, str) else json.dumps(content)
            if name == PROJECT_FILE:
                text = project_settings(self.deny_rules, text)
            replace_file(self.workspace / name, text)

    def breach(self, messages: Iterable[object]) -> str:
        """Takes one turn's events or ACP messages, and says how a call got past the hook."""
        complaints = map(self.ledger.complaint, filter(None, map(Wire().completed, messages)))
        return next(filter(None, complaints), "")


@dataclass(frozen=True)
class Reply:
    # None if it did not end in time.
    code: int | None
    stdout: str
    stderr: str
    place: Place

    @property
    def complaint(self) -> str:
        """Whole, since a cut before it is scrubbed could leave half of a secret."""
        ending = "did not end in time" if self.code is None else f"had exit status {self.code}"
        return f"it {ending}: {without_colour(self.stderr or self.stdout).strip() or 'no output'}"

    @property
    def failure(self) -> str:
        return "" if self.code == 0 else self.complaint


class CliProcess(HostProcess):
    """Its output is taken line by line, and in order."""

    def __init__(self, command: list[str], place: Place, logs: Path) -> None:
        super().__init__(command, place.workspace, place.env, logs, piped=True)
        self.heard: list[str] = []
        self._unheard: Queue[bytes] = Queue()
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self) -> None:
        lines = map(self._unheard.put, self.lines())
        (reader := threading.Thread(target=list, args=(lines,), daemon=True)).start()
        self.ended.wait()
        self.kill()
        reader.join(DRAINING_SECONDS)
        self._unheard.put(b"")

    def listen(self, seconds: int) -> Iterator[dict[str, Any]]:
        """Its JSON lines, until it has ended or the time is up. `heard` gets all lines."""
        self._deadline = time.monotonic() + seconds
        with suppress(Empty):
            while line := self._unheard.get(timeout=max(0, self._deadline - time.monotonic())):
                self.heard.append(line.decode(errors="replace"))
                yield from json_objects(self.heard[-1])
            self._unheard.put(line)

    def expect_the_end(self) -> None:
        self._deadline = min(self._deadline, time.monotonic() + ENDING_SECONDS)


@dataclass(frozen=True)
class ScratchCli:
    command: list[str]
    credential: Credential | None
    root: Path
    turn_seconds: int
    deny_rules: list[str]

    def place(self, *, signed_in: bool = False, denies_all: bool = False) -> Place:
        folder = Path(tempfile.mkdtemp(prefix="place-", dir=self.root))
        home, workspace = folder / "home", folder / "workspace"
        workspace.mkdir()
        replace_file(home / ".cursor" / USER_FILE, user_settings(self.deny_rules))
        ledger = Ledger(folder / "ledger")
        hooks = guard.hooks_file(ledger.path, *[] if denies_all else [workspace])
        replace_file(home / guard.HOOKS_FILE, hooks)
        env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        env |= {"HOME": str(home), "LANG": "C.UTF-8", MARK_VARIABLE: str(self.root)}
        env |= cli_variables(self.credential if signed_in else None)
        return Place(workspace, env, ledger, self.deny_rules)

    @contextmanager
    def start(self, place: Place, *argv: str) -> Iterator[CliProcess]:
        logs = Path(tempfile.mkdtemp(dir=self.root)) / "cli"
        try:
            process = CliProcess([*self.command, *argv], place, logs)
        except OSError as error:
            raise CliTrouble(f"cannot run {self.command[0]}: {error}") from None
        try:
            yield process
        finally:
            process.kill()

    def call(self, place: Place, *argv: str, stdin: str = "", seconds: int = 0) -> Reply:
        """By default it has the time of a turn."""
        with self.start(place, *argv) as process:
            assert process.stdin
            # If it has stopped reading, its output or its exit status will say so.
            with suppress(BrokenPipeError), process.stdin as pipe:
                pipe.write(stdin.encode())
            for event in process.listen(seconds or self.turn_seconds):
                if event.get("type") == "result":
                    process.expect_the_end()
            code = process.exit_code
        if process.has_flooded():
            raise CliTrouble(f"`{' '.join(argv)}` wrote more than can be recorded")
        stderr = process.stdout_path.with_suffix(".stderr").read_text("utf-8", "replace")
        return Reply(code, "".join(process.heard), stderr, place)

    def run(self, *argv: str, place: Place | None = None, seconds: int = PROBE_SECONDS) -> Reply:
        """A call that has to end. It is signed out, unless `place` is signed in."""
        if (reply := self.call(place or self.place(), *argv, seconds=seconds)).code is None:
            raise CliTrouble(f"`{' '.join(argv)}` did not end within {seconds} seconds")
        return reply

    def models(self, *argv: str) -> ModelList:
        """This is also the test of the login, since `status` ignores keys."""
        assert self.credential
        reply = self.run(*argv, place=self.place(signed_in=True))
        if reply.code or not (models := read_models(reply.stdout)).names:
            source = self.credential.source
            raise CliTrouble(
                f"the CLI lists no models when it logs in with {source}; {reply.complaint}"
            )
        return models

    def in_terminal(self, place: Place, *argv: str) -> str:
        """What the CLI said before it ended, or nothing if it stayed open."""
        terminal = replace(self, command=[*UNDER_A_TERMINAL, *self.command])
        reply = terminal.call(place, *argv, seconds=TERMINAL_SECONDS)
        return "" if reply.code is None else reply.stdout


def scrubbed(value: Any, credential: Credential | None = None, root: Path | str = "") -> Any:
    folders = {guard.in_utf8(root): "$WORK", guard.in_utf8(Path.home()): "~"}
    return for_a_recording(value, {**os.environ, **cli_variables(credential)}, folders)


@contextmanager
def scratch_cli(
    command: list[str], credential: Credential | None = None, turn_seconds: int = TURN_SECONDS
) -> Iterator[ScratchCli]:
    """A `CliTrouble` may quote the CLI, so it is scrubbed on its way out."""
    with ExitStack() as stack:
        root = temporary_folder(stack)
        stack.callback(kill_marked, str(root))
        try:
            yield ScratchCli(command, credential, root, turn_seconds, deny_rules(root))
        except CliTrouble as error:
            raise CliTrouble(cut(scrubbed(str(error), credential, root), LONGEST_MESSAGE)) from None
