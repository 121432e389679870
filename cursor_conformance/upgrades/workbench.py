"""Runs the CLI in scratch folders and under a deadline, and ends whatever it leaves behind."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pexpect

from fake_cursor_agent.runtime.encoding import replace_file
from fake_cursor_agent.runtime.settings import DEFAULTS

from ..live import guard
from ..live.real_cli import PROBE_SECONDS, Credential, LiveError, cli_environment
from ..processes import MARK_VARIABLE, HostProcess, kill_marked

TURN_SECONDS = 300
# The interactive interface never ends by itself, and a refusal comes at once.
TERMINAL_SECONDS = 10


@dataclass(frozen=True)
class Place:
    """A HOME and a workspace that no other probe has touched."""

    workspace: Path
    env: dict[str, str]

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            replace_file(str(self.workspace / name), text)


@dataclass(frozen=True)
class Reply:
    code: int
    stdout: str
    stderr: str
    workspace: Path


class Workbench:
    def __init__(self, cli: Path, root: Path) -> None:
        self.cli = cli
        self.root = root

    def place(self, credential: Credential | None = None) -> Place:
        folder = Path(tempfile.mkdtemp(dir=self.root))
        home, workspace = folder / "home", folder / "workspace"
        workspace.mkdir()
        settings = DEFAULTS | {"permissions": {"allow": [], "deny": guard.DENY_RULES}}
        replace_file(str(home / ".cursor/cli-config.json"), json.dumps(settings))
        replace_file(str(home / ".cursor/hooks.json"), guard.hooks_file(str(workspace), []))
        return Place(workspace, cli_environment(home, credential) | {MARK_VARIABLE: str(self.root)})

    @contextmanager
    def start(self, place: Place, *argv: str, piped: bool = False) -> Iterator[HostProcess]:
        logs = Path(tempfile.mkdtemp(dir=self.root)) / "cli"
        command = [str(self.cli), *argv]
        process = HostProcess(command, place.workspace, place.env, logs, piped=piped)
        try:
            yield process
        finally:
            process.kill()

    def run(self, *argv: str, place: Place | None = None, seconds: int = PROBE_SECONDS) -> Reply:
        """Signed out, unless `place` has a credential."""
        place = place or self.place()
        with self.start(place, *argv) as process:
            if not process.ended.wait(seconds) or process.exit_code is None:
                raise LiveError(f"`{' '.join(argv)}` did not end within {seconds} seconds")
            if process.has_flooded():
                raise LiveError(f"`{' '.join(argv)}` wrote more than can be recorded")
        stdout, stderr = (
            process.stdout_path.with_suffix(suffix).read_text("utf-8", "replace")
            for suffix in (".stdout", ".stderr")
        )
        return Reply(process.exit_code, stdout, stderr, place.workspace)

    def in_terminal(self, place: Place, *argv: str) -> str:
        """What the CLI said before it ended, or nothing if it stayed open."""
        terminal = pexpect.spawn(
            str(self.cli),
            list(argv),
            cwd=str(place.workspace),
            env=place.env,
            encoding="utf-8",
            codec_errors="replace",
        )
        with closing(terminal), suppress(pexpect.TIMEOUT):
            terminal.expect(pexpect.EOF, timeout=TERMINAL_SECONDS)
            return str(terminal.before)
        return ""


@contextmanager
def workbench(cli: Path) -> Iterator[Workbench]:
    with ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="cursor-record-", ignore_cleanup_errors=True)
        root = Path(stack.enter_context(folder)).resolve()
        stack.callback(kill_marked, str(root))
        yield Workbench(cli, root)
