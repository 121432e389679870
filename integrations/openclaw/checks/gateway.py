"""A real OpenClaw gateway in a scratch HOME, with the plugin installed."""

import json
import secrets
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from client import PATIENCE, Client, Json, Refused, connected

PLUGIN = Path(__file__).resolve().parents[1]
LISTED = "cursor-agent: the models are listed"
QUIET = {
    "OPENCLAW_NO_AUTO_UPDATE": "1",
    "OPENCLAW_DISABLE_BONJOUR": "1",
    "OPENCLAW_NO_RESPAWN": "1",
    "OPENCLAW_SKIP_CHANNELS": "1",
    "DO_NOT_TRACK": "1",
}


class OpenClaw:
    def __init__(self, environment: Mapping[str, str], workspace: Path) -> None:
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            raise SystemExit("OpenClaw is only run where loopback is the one network interface")
        self._environment = {**environment, **QUIET}
        self.workspace = workspace
        self.file = Path(environment["HOME"], ".openclaw", "openclaw.json")
        self.file.parent.mkdir(exist_ok=True)
        self.log = ""
        self._logged = threading.Condition()
        self._has_ended = False

    def set_up(self, python: str = sys.executable, **plugins: Any) -> None:
        """Write a quiet configuration, and then take the steps in docs/openclaw.md."""
        self._configure(plugins)
        (self.workspace / "AGENTS.md").write_text("Be brief.\n")
        self.run("plugins", "install", "--link", str(PLUGIN), "--force", "--accept-capabilities")
        for key, value in {
            'agents.defaults.models["cursor-agent/*"].agentRuntime.id': "cursor-agent",
            "plugins.entries.cursor-agent.config.python": python,
        }.items():
            self.run("config", "set", key, value)
        self.run("models", "set", "cursor-agent/auto")

    def _configure(self, plugins: Json) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        config = {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "models": {"catalogRefresh": {"enabled": False}},
            "logging": {"file": str(self.file.with_name("openclaw.log"))},
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": port,
                "auth": {"mode": "token", "token": secrets.token_hex(16)},
                "controlUi": {"enabled": False},
            },
            "agents": {
                "defaults": {
                    "workspace": str(self.workspace),
                    "skipBootstrap": True,
                    "heartbeat": {"every": "0m"},
                }
            },
            "plugins": {"slots": {"memory": "none"}, **plugins},
        }
        self.file.write_text(json.dumps(config))

    def run(self, *words: str) -> str:
        done = subprocess.run(
            ["openclaw", *words],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        if done.returncode:
            raise Refused(done.stdout + done.stderr)
        return done.stdout

    @contextmanager
    def gateway(self) -> Iterator[Client]:
        with ExitStack() as stack:
            process = subprocess.Popen(
                ["openclaw", "gateway", "run"],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            stack.callback(_end, process)
            self.pid = process.pid
            threading.Thread(target=self._keep_log, args=(process,), daemon=True).start()
            self.wait_for_log("[gateway] ready")
            yield stack.enter_context(connected(self.file))

    def wait_for_log(self, text: str, count: int = 1) -> None:
        def is_there() -> bool:
            return self.log.count(text) >= count

        with self._logged:
            self._logged.wait_for(lambda: is_there() or self._has_ended, PATIENCE)
        if not is_there():
            raise Refused(f"the gateway did not log {text!r}:\n{self.log}")

    def _keep_log(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        for line in chain(process.stdout, [b""]):
            with self._logged:
                self.log += line.decode(errors="replace")
                self._has_ended = not line
                self._logged.notify_all()


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(30)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
