"""Gives each pass-through the credential and leave for a turn, over a private socket.

So the credential is in no file and in no host's environment, and no retry can pass the cap.
"""

import json
import socketserver
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Dispenser:
    variables: dict[str, str] = field(repr=False)
    cap: int
    spent: int = 0
    has_refused: bool = False

    def _answer(self, question: bytes) -> object:
        if question.strip() == b"variables":
            return self.variables
        self.has_refused |= self.spent >= self.cap
        self.spent += not self.has_refused
        return {"granted": not self.has_refused}

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Gives the socket's path, which is in /tmp because it must be short."""
        answer = self._answer

        class Handler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                self.wfile.write(json.dumps(answer(self.rfile.readline())).encode())

        with (
            tempfile.TemporaryDirectory(dir="/tmp") as folder,
            socketserver.UnixStreamServer(f"{folder}/socket", Handler) as server,
        ):
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield f"{folder}/socket"
            finally:
                server.shutdown()
