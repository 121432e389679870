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
from functools import partial

from fake_cursor_agent.runtime import Json, Stop
from fake_cursor_agent.runtime.cli import Cli
from fake_cursor_agent.runtime.encoding import read_object, replace_file
from fake_cursor_agent.runtime.home import is_inside
from fake_cursor_agent.runtime.options import Arguments, is_forced, parse_leniently, starting_mode
from fake_cursor_agent.runtime.redaction import Redactor

from .acp_relay import AcpRelay

LIVE_FILE = "live.json"
CAP_REACHED = "cursor-conformance: the cap on turns has been reached"
CREDENTIALS = ("CURSOR_API_KEY", "CURSOR_AUTH_TOKEN")
# These would change the user's login or install.
FORBIDDEN = (
    "login",
    "logout",
    "update",
    "install-shell-integration",
    "uninstall-shell-integration",
)


def main(launcher: str) -> None:
    cli = Cli(launcher)
    cli.guard(PassThrough(cli).run)


def is_print_turn(arguments: Arguments) -> bool:
    asks = arguments.wants_help or {"--version", "--list-models"} & arguments.options.keys()
    return arguments.command in (None, "agent") and not asks


class PassThrough:
    def __init__(self, cli: Cli) -> None:
        self._cli = cli
        self._live = read_object(os.path.join(cli.directory, LIVE_FILE))

    def _ask(self, what: str) -> Json:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(self._live["socket"])
            connection.sendall(f"{what}\n".encode())
            return dict(json.load(connection.makefile("rb")))

    def begin_turn(self, workspace: str, **details: object) -> None:
        if not self._ask("turn")["granted"]:
            raise Stop(CAP_REACHED, 2)
        files = self._cli.log.files(os.path.join(workspace, ".cursor"))
        self._cli.log.write("turn", workspace=workspace, auth="env", **details, files=files)

    def run(self) -> None:
        cli, argv = self._cli, sys.argv[1:]
        given = self._ask("variables")
        secrets = {name: given[name] for name in CREDENTIALS if name in given}
        cli.log.hide(*secrets.values())
        # What the CLI repeats of its credential or its arguments must not get to the host's logs.
        redactor = Redactor(secrets)
        redactor.argv(argv)
        cli.log.start(cli.name, argv)
        arguments = parse_leniently(argv, cli.profile)
        if arguments.command in FORBIDDEN or {"--endpoint", "--header"} & arguments.options.keys():
            raise Stop("cursor-conformance: a live run does not allow this command or flag", 2)
        # Whatever the host has done to them, the CLI gets our HOME and our guard.
        replace_file(os.path.join(self._live["home"], ".cursor/hooks.json"), self._live["hooks"])
        dropped = (*CREDENTIALS, "CURSOR_API_ENDPOINT")
        env = {
            name: value
            for name, value in os.environ.items()
            if name not in dropped and not self._leads_outside(name, value)
        }
        # The user's own PATH comes first, so that a wrapper finds the CLI and not this program.
        env["PATH"] = os.pathsep.join([self._live["path"], env.get("PATH", "")])
        env |= given | {"HOME": self._live["home"]} | self._live["mark"]
        prompt = self._print_turn(arguments)
        is_acp = arguments.command == "acp" and not arguments.wants_help
        stdout, its_stdout = pty.openpty() if os.isatty(1) else os.pipe()
        if os.isatty(1):
            tty.setraw(its_stdout)
        stderr, its_stderr = os.pipe()
        child = subprocess.Popen(
            [*self._live["command"], *argv],
            env=env,
            stdin=subprocess.PIPE if is_acp or prompt is not None else None,
            stdout=its_stdout,
            stderr=its_stderr,
        )
        os.close(its_stdout)
        os.close(its_stderr)
        self._forward_signals(child)
        relay = AcpRelay(cli, arguments.options, self.begin_turn)

        def feed() -> None:
            assert child.stdin
            with suppress(BrokenPipeError), child.stdin as stdin:
                for data in relay.from_host() if is_acp else [(prompt or "").encode()]:
                    stdin.write(data)
                    stdin.flush()

        def on_stdout(text: str) -> None:
            send = relay.from_agent if is_acp else partial(cli.send, "stdout")
            send(redactor.text(text))

        def on_stderr(text: str) -> None:
            cli.send("stderr", redactor.text(text))

        if child.stdin:
            threading.Thread(target=cli.guard, args=(feed,), daemon=True).start()
        try:
            _relay(child, {stdout: on_stdout, stderr: on_stderr})
        finally:
            child.kill()
        raise Stop(code=child.returncode if child.returncode >= 0 else 128 - child.returncode)

    def _leads_outside(self, name: str, value: str) -> bool:
        """A host may move the CLI's files, but not out of the scratch folder."""
        is_folder = name.startswith("XDG_") or name in ("CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR")
        scratch = os.path.dirname(self._live["home"])
        return is_folder and not is_inside(os.path.realpath(value), scratch)

    def _print_turn(self, arguments: Arguments) -> str | None:
        """Logs the turn, if this call is one. Gives what it read from stdin, if it did."""
        options = arguments.options
        if not is_print_turn(arguments):
            return None
        piped = None if arguments.operands or os.isatty(0) else self._cli.read_stdin()
        self.begin_turn(
            os.path.realpath(options.get("--workspace", ".")),
            prompt=(" ".join(arguments.operands) or piped or "").strip(),
            session=options.get("--resume") or options.get("--continue"),
            model=options.get("--model"),
            mode=starting_mode(options),
            force=is_forced(options),
            format=options.get("--output-format", "text"),
        )
        return piped

    def _forward_signals(self, child: subprocess.Popen[bytes]) -> None:
        def forward(number: int, _frame: object) -> None:
            self._cli.log.write("signal", name=signal.Signals(number).name)
            child.send_signal(number)

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, forward)


def _relay(child: subprocess.Popen[bytes], outputs: dict[int, Callable[[str], None]]) -> None:
    """Line by line, until the CLI has exited: a worker that it leaves may keep the pipes open."""
    unsent = {descriptor: bytearray() for descriptor in outputs}
    watched = list(outputs)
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
                outputs[descriptor]((unsent[descriptor] + end + b"\n").decode(errors="replace"))
                unsent[descriptor].clear()
            unsent[descriptor] += rest
            if not data:
                watched.remove(descriptor)
    for descriptor, rest_of_it in unsent.items():
        if rest_of_it:
            outputs[descriptor](rest_of_it.decode(errors="replace"))
    child.wait()
