"""A scenario's scratch folder, with the pass-through where the fake would be.

It answers each pass-through over a private socket. So the credential is in no file and in no host's
environment, and no turn starts past the cap or without the guard.
"""

import json
import os
import socketserver
import tempfile
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fake_cursor_agent.interface import FakeCursorAgent, load_profile, replace_file

from ..inputs.scenarios import Scenario
from ..run.processes import MARK_VARIABLE, kill_marked
from ..run.scratch import Scratch
from . import guard, pass_through
from .acp_relay import INJECTED_STEPS
from .canary import guard_lost, prove_guard
from .credential import Credential, cli_variables
from .deny_rules import PROJECT_FILE, USER_FILE, SettingsFiles, user_settings
from .finding import RealCli
from .scratch_cli import CliTrouble, scratch_cli
from .tool_calls import Ledger, ToolCall

Answer = dict[str, Any]


@dataclass
class Allowance:
    """The CLI that a run may spend on, and how many turns it has taken."""

    cli: RealCli
    credential: Credential
    cap: int
    # The model of the canary turns, and the run's folder, in which their output is kept.
    model: str
    report_dir: Path | None = None
    spent: int = 0
    # The transports on which the guard has held, each with whether a new chat ran a hook there.
    proven: dict[str, bool] = field(default_factory=dict)
    # Why no more turns are taken.
    stopped: str = ""

    def stop(self, cause: str) -> None:
        self.stopped = self.stopped or f"the run stopped, as {cause}"

    def spend(self) -> None:
        if self.spent >= self.cap:
            raise CliTrouble(f"it reached its cap of {self.cap} turns")
        self.spent += 1

    def prove_guard(self, transport: str) -> None:
        """Once for each transport. Stops the run if it cannot."""
        if self.stopped or transport in self.proven:
            return
        path = self.report_dir and self.report_dir / f"transcripts/guard/canary.{transport}.jsonl"
        try:
            with scratch_cli(self.cli.command, self.credential) as cli:
                self.proven[transport] = prove_guard(cli, transport, self.model, self.spend, path)
        except (CliTrouble, OSError) as error:
            self.stop(str(error))


class PassThroughInstallation(FakeCursorAgent):
    entry = pass_through.__name__


class GuardedScratch(Scratch):
    installation = PassThroughInstallation

    def __init__(
        self, root: Path, scenario: Scenario, servers: ExitStack, allowance: Allowance
    ) -> None:
        super().__init__(root, scenario, None, servers)
        self.ledger = Ledger(self.fake.directory / "ledger")
        self._allowance = allowance
        self._injected: list[Any] = []
        self._transport = "acp"  # Only there can a call come before any turn.
        self._settings = SettingsFiles(root)
        # The pass-throughs whose CLI may be reading the settings.
        self._readers: set[object] = set()
        self._lock = threading.Lock()
        path = self.home / ".cursor" / USER_FILE
        with suppress(TypeError, ValueError):  # A turn will be refused, with the cause.
            text = path.read_text("utf-8") if path.exists() else "{}"
            replace_file(path, user_settings(self._settings.rules, text))
        self._serve(servers)

    def script(self, turn: dict[str, Any]) -> None:
        self._injected = [step for step in turn["steps"] if step[0] in INJECTED_STEPS]

    def _serve(self, servers: ExitStack) -> None:
        answer = self._answer

        class Handler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                with suppress(ConnectionError):
                    for line in self.rfile:
                        self.wfile.write(
                            f"{json.dumps(answer(self, *json.loads(line)))}\n".encode()
                        )
                answer(self, "end", {})

        # In /tmp, because a socket's path must be short.
        path = f"{servers.enter_context(tempfile.TemporaryDirectory(dir='/tmp'))}/socket"
        server = servers.enter_context(socketserver.ThreadingUnixStreamServer(path, Handler))
        server.daemon_threads = True
        (self.fake.directory / pass_through.SOCKET_LINK).symlink_to(path)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.callback(server.shutdown)

    def _answer(self, caller: object, question: str, details: dict[str, Any]) -> Answer:
        """Each question is the name of a method. Trouble in one stops the run."""
        with self._lock:
            if question == "end":
                self._readers.discard(caller)
                if not self._readers:
                    self._settings.restore()
                return {}
            if question == "put_guard":
                self._readers.add(caller)
            try:
                answer: Answer = getattr(self, question)(**details)
            except CliTrouble as error:
                self._allowance.stop(str(error))
        return {"refusal": self._allowance.stopped} if self._allowance.stopped else answer

    def start_call(self) -> Answer:
        """Whatever the host has done to them, the CLI gets our HOME and our mark."""
        own = {"HOME": str(self.home), MARK_VARIABLE: str(self.root)}
        return {
            "command": self._allowance.cli.command,
            "variables": cli_variables(self._allowance.credential) | own,
            "path": os.environ.get("PATH", os.defpath),
            "root": str(self.root),
            "profile": load_profile(),
        }

    def status(self) -> Answer:
        """The CLI's `status` ignores a credential in the environment, and would say signed out."""
        folder = tempfile.mkdtemp(prefix="status-", dir=self.root)
        fake = FakeCursorAgent(folder, {"says_version": self._allowance.cli.version})
        return {"command": [str(fake.path)], "variables": {"HOME": folder}}

    def put_guard(self, config_folders: list[str], workspaces: list[str]) -> Answer:
        # The CLI spills long results into its projects folder, and the model reads them there.
        readable = [self.root / "attachments", self.root / "tmp", self.home / ".cursor/projects"]
        folders = [self.workspace, *readable]
        try:
            if not guard.is_inside(self.home / ".cursor", self.root):
                raise ValueError("~/.cursor leads out of the scratch folder")
            replace_file(self.home / guard.HOOKS_FILE, guard.hooks_file(self.ledger.path, *folders))
            self._settings.enforce(map(Path, config_folders), map(Path, workspaces))
            deny = self._settings.own_rules(Path(config_folders[0]), Path(workspaces[0]))
        except (OSError, ValueError) as error:
            return {"refusal": f"the guard cannot be put in place: {error}"}
        original = self._settings.as_written(Path(workspaces[0], PROJECT_FILE))
        return {"deny": deny, "files": {"cli.json": original} if original else {}}

    def start_turn(self, transport: str) -> Answer:
        self._transport = transport
        self._allowance.prove_guard(transport)  # A host may use one that it does not declare.
        if not self._allowance.stopped:
            self._allowance.spend()
        return {"injected": self._injected, "chats": self.ledger.chats()}

    def check_chat(self, chats_before: int) -> Answer:
        if self._allowance.proven.get("print") and self.ledger.chats() == chats_before:
            self._lose_guard("the CLI took a turn without its hooks")
        return {}

    def check_tool_call(self, name: str, kind: str, outcome: str) -> Answer:
        if complaint := self.ledger.complaint(ToolCall(name, kind, outcome)):
            self._lose_guard(complaint)
            kill_marked(str(self.root))
        return {}

    def _lose_guard(self, complaint: str) -> None:
        self._allowance.stop(guard_lost(complaint, "a host's turn", self._transport))
