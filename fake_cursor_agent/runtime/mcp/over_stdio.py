"""An MCP server as a child process, with one message on each line."""

from __future__ import annotations

import os
import re
import subprocess
from contextlib import suppress
from threading import Thread

from .. import LARGEST_INPUT, TYPE_CHECKING, Json, compact
from ..files import read_text
from . import CLOSED, McpError

if TYPE_CHECKING:
    from .client import Server

ASSIGNMENT = (
    r"""(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\n]*))"""
)


class StdioLink:
    def __init__(self, entry: Json, workspace: str, server: Server) -> None:
        variables = {name: os.environ[name] for name in ("HOME", "PATH") if name in os.environ}
        if "envFile" in entry:
            variables |= _variables_in(os.path.join(workspace, entry["envFile"]))
        self._server = server
        self._has_ended = False
        self._process = subprocess.Popen(
            [entry["command"], *entry.get("args", [])],
            cwd=workspace,
            env=variables | entry.get("env", {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._reader = Thread(target=self._read, daemon=True)

    def _read(self) -> None:
        assert self._process.stdout
        while line := self._process.stdout.readline(LARGEST_INPUT):
            self._server.receive(line.decode(errors="replace"))
        self._has_ended = True
        self._server.lose()

    def send(self, message: Json) -> None:
        assert self._process.stdin
        if self._reader.ident is None:  # Not before the client is ready to answer.
            self._reader.start()
        if self._has_ended:
            raise McpError(CLOSED)
        try:
            self._process.stdin.write(compact(message).encode(errors="replace") + b"\n")
            self._process.stdin.flush()
        except (OSError, ValueError):
            raise McpError(CLOSED) from None

    def close(self) -> None:
        """The real CLI does not wait for its servers to wind down."""
        assert self._process.stdin
        self._process.terminate()
        with suppress(OSError):
            self._process.stdin.close()


def _variables_in(path: str) -> dict[str, str]:
    """A `.env` file. A value in quotes may hold `#`, and may span lines."""
    text = read_text(path).removeprefix("\ufeff").replace("\r\n", "\n")
    return {
        name: double.replace("\\n", "\n") or single or bare.strip()
        for name, double, single, bare in re.findall(ASSIGNMENT, text)
    }
