"""Stands in front of the real CLI: hands it the credential, guards it, and writes the call log.

The executables of a live run start here, under `python -IS`.
"""

import json
import os
import pty
import select
import signal
import socket
import subprocess
import sys
import threading
import tty
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from io import BufferedRWPair
from typing import Any

from fake_cursor_agent.call_interface import (
    IDENTIFY_FLAG,
    Arguments,
    CallLog,
    Process,
    Redactor,
    Stop,
    is_forced,
    starting_mode,
)

from .acp_relay import AcpRelay, message_in
from .command_line import read_command_line, refusal
from .guard import is_inside
from .tool_calls import Wire

# Beside the executables, a link to the harness's socket.
SOCKET_LINK = "socket"
CREDENTIALS = ("CURSOR_API_KEY", "CURSOR_AUTH_TOKEN")


def main(launcher: str) -> None:
    if sys.argv[1:] == [IDENTIFY_FLAG]:  # The harness only wants to see that this can start.
        return
    call = PassThrough(launcher)
    call.process.guard(call.run)


class PassThrough:
    def __init__(self, launcher: str) -> None:
        self._name = os.path.basename(launcher)
        self._directory = os.path.dirname(os.path.realpath(launcher))
        self.log = CallLog(self._directory)
        self.process = Process(self.log)
        self._asking = threading.Lock()
        self._wire = Wire()
        self._env: dict[str, str] = {}
        # How many chats the hook had noted when the turn began.
        self._chats_before = 0

    @cached_property
    def _harness(self) -> BufferedRWPair:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(os.readlink(os.path.join(self._directory, SOCKET_LINK)))
        return connection.makefile("rwb")

    def _ask(self, question: str, **details: object) -> dict[str, Any]:
        with self._asking:
            self._harness.write(f"{json.dumps([question, details])}\n".encode())
            self._harness.flush()
            answer = dict(json.loads(self._harness.readline()))
        if "refusal" in answer:
            raise refusal(answer["refusal"])
        return answer

    def put_guard(self, workspace: str) -> dict[str, Any]:
        """Until `end_turn`. Gives the host's own deny rules, and its files as it wrote them."""
        xdg = self._env.get("XDG_CONFIG_HOME")
        folders = [self._env.get("CURSOR_CONFIG_DIR"), xdg and f"{xdg}/cursor"]
        folders.append(f"{self._env['HOME']}/.cursor")
        return self._ask(
            "put_guard",
            config_folders=[os.path.abspath(folder) for folder in folders if folder],
            workspaces=[os.path.realpath(workspace), os.getcwd()],
        )

    def start_turn(self, workspace: str, **details: object) -> list[Any]:
        """Gives the steps to inject."""
        own = self.put_guard(workspace)
        answer = self._ask("start_turn", transport="acp" if "request" in details else "print")
        files = self.log.files(os.path.join(workspace, ".cursor")) | own["files"]
        details["deny"] = own["deny"]
        self.log.write("turn", workspace=workspace, auth="env", **details, files=files)
        self._wire = Wire()
        self._chats_before = answer["chats"]
        return list(answer["injected"])

    def watch(self, message: object) -> None:
        if call := self._wire.completed(message):
            self._ask("check_tool_call", name=call.name, kind=call.kind, outcome=call.outcome)

    def end_turn(self) -> None:
        """Before the host hears of it, so that the host finds its settings as it wrote them."""
        self._ask("end")

    def run(self) -> None:
        given, argv = self._ask("start_call"), sys.argv[1:]
        secrets = {name: value for name, value in given["variables"].items() if name in CREDENTIALS}
        self.log.hide(*secrets.values())
        # What the CLI repeats of its credential or its arguments must not get to the host's logs.
        redactor = Redactor(secrets)
        redactor.argv(argv)
        self.log.start(self._name, argv)
        argv, arguments = read_command_line(argv, given["profile"])
        env = {n: value for n, value in os.environ.items() if _may_set(n, value, given["root"])}
        # The user's own PATH comes first, so that a wrapper finds the CLI and not this program.
        env["PATH"] = os.pathsep.join([given["path"], env.get("PATH", "")])
        if arguments.command in ("status", "about"):
            given = self._ask("status")
            env = {name: env[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in env}
        self._env = env | given["variables"]
        prompt = self._print_turn(arguments) if arguments.command == "agent" else None
        if is_acp := arguments.command == "acp":
            self.put_guard(arguments.options.get("--workspace", "."))
        stdout, its_stdout = pty.openpty() if os.isatty(1) else os.pipe()
        if os.isatty(1):
            tty.setraw(its_stdout)
        stderr, its_stderr = os.pipe()
        child = subprocess.Popen(
            [*given["command"], *argv],
            env=self._env,
            stdin=subprocess.PIPE if is_acp or prompt is not None else None,
            stdout=its_stdout,
            stderr=its_stderr,
        )
        os.close(its_stdout)
        os.close(its_stderr)
        self._forward_signals(child)
        relay = AcpRelay(self, _settings(arguments.options))

        def feed() -> None:
            assert child.stdin
            with suppress(BrokenPipeError), child.stdin as stdin:
                for data in relay.from_host() if is_acp else [(prompt or "").encode()]:
                    stdin.write(data)
                    stdin.flush()

        outputs = {
            stdout: relay.from_agent if is_acp else partial(self._from_print, arguments),
            stderr: partial(self.process.send, "stderr"),
        }
        if child.stdin:
            threading.Thread(target=self.process.guard, args=(feed,), daemon=True).start()
        try:
            _relay(child, lambda end, text: outputs[end](redactor.text(text)), list(outputs))
        finally:
            child.kill()
        self.end_turn()
        if arguments.command == "agent" and child.returncode == 0:
            self._check_chat(arguments.options)
        raise Stop(code=child.returncode if child.returncode >= 0 else 128 - child.returncode)

    def _from_print(self, arguments: Arguments, line: str) -> None:
        self.watch(event := message_in(line))
        # In the text format, a line is the model's own words.
        is_event = arguments.options.get("--output-format", "text") != "text"
        if is_event and event.get("type") == "result":
            self.end_turn()
            self._check_chat(arguments.options)
        self.process.send("stdout", line)

    def _check_chat(self, options: dict[str, Any]) -> None:
        """Where tool calls do not show, a new chat must at least have run its opening hook."""
        shows_calls = options.get("--output-format") == "stream-json"
        if not (shows_calls or {"--resume", "--continue"} & options.keys()):
            self._ask("check_chat", chats_before=self._chats_before)

    def _print_turn(self, arguments: Arguments) -> str | None:
        """Starts the turn. Gives what it read from stdin, if it did."""
        options = arguments.options
        if "--print" not in options and os.isatty(0) and os.isatty(1):
            raise refusal("a live run cannot count the turns of the interactive interface")
        piped = None if arguments.operands or os.isatty(0) else self.process.read_stdin()
        self.start_turn(
            os.path.realpath(options.get("--workspace", ".")),
            prompt=(" ".join(arguments.operands) or piped or "").strip(),
            session=options.get("--resume") or options.get("--continue"),
            **_settings(options),
            format=options.get("--output-format", "text"),
        )
        return piped

    def _forward_signals(self, child: subprocess.Popen[bytes]) -> None:
        def forward(number: int, _frame: object) -> None:
            self.log.write("signal", name=signal.Signals(number).name)
            child.send_signal(number)

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, forward)


def _may_set(name: str, value: str, root: str) -> bool:
    """A host may move the CLI's files, but not out of the scratch folder."""
    if name.startswith("XDG_") or name in ("CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR"):
        return is_inside(value, root)
    return name not in (*CREDENTIALS, "CURSOR_API_ENDPOINT")


def _settings(options: dict[str, Any]) -> dict[str, Any]:
    mode, force = starting_mode(options), is_forced(options)
    return {"model": options.get("--model"), "mode": mode, "force": force}


def _relay(
    child: subprocess.Popen[bytes], on_line: Callable[[int, str], None], watched: list[int]
) -> None:
    """Line by line, until the CLI has exited: a worker that it leaves may keep the pipes open."""
    unsent = {descriptor: bytearray() for descriptor in watched}
    while watched:
        has_exited = child.poll() is not None
        ready = select.select(watched, [], [], 0 if has_exited else 0.05)[0]
        if has_exited and not ready:
            break
        for descriptor in ready:
            data = b""
            with suppress(OSError):  # A terminal reports its end as an error.
                data = os.read(descriptor, 1 << 16)
            *ends, rest = data.split(b"\n")
            for end in ends:
                on_line(descriptor, (unsent[descriptor] + end + b"\n").decode(errors="replace"))
                unsent[descriptor].clear()
            unsent[descriptor] += rest
            if not data:
                watched.remove(descriptor)
    for descriptor, rest_of_it in unsent.items():
        if rest_of_it:
            on_line(descriptor, rest_of_it.decode(errors="replace"))
    child.wait()
