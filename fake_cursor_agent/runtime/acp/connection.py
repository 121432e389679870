"""JSON-RPC over stdio. The main thread reads, and each prompt runs on a thread of its own."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from itertools import count

from .. import Json, compact, parsed
from ..cli import Cli

STANDARD_MESSAGES = {
    -32000: "Authentication required",
    -32602: "Invalid params",
    -32603: "Internal error",
}


class RpcError(Exception):
    def __init__(self, code: int, data: object, message: str = "") -> None:
        super().__init__(code)
        message = message or STANDARD_MESSAGES.get(code, "Error")
        self.body = {"code": code, "message": message, "data": data}


def invalid(message: str) -> RpcError:
    return RpcError(-32602, {"message": message})


def scripted_error(error: Json) -> RpcError:
    return RpcError(error.get("code", -32603), error.get("data", {}), error.get("message", ""))


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


class Connection:
    def __init__(self, cli: Cli) -> None:
        self.is_closed = False
        self._cli = cli
        self._writing = threading.Lock()
        self._changed = threading.Condition()
        self._ids = count()
        self._replies: dict[int, Json] = {}

    def incoming(self) -> Iterator[Json]:
        """Requests and notifications. A line that is not JSON gets no answer at all."""
        while text := self._cli.process.read_line():
            message = parsed(text, parse_constant=_refuse_constant)
            self._cli.log.write("stdin", text=text)
            if isinstance(message, dict) and "method" in message:
                yield message
            elif isinstance(message, dict) and type(message.get("id")) is int:
                self._replies[message["id"]] = message
                self.wake()
        self.is_closed = True
        self.wake()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def send(self, **message: object) -> None:
        with self._writing:
            self._cli.process.out(compact({"jsonrpc": "2.0", **message}))

    def update(self, session_id: str, update: Json) -> None:
        self.send(method="session/update", params={"sessionId": session_id, "update": update})

    def request(self, method: str, params: Json) -> int:
        """The ids count from 0, so they collide with the client's, and the first is falsy."""
        number = next(self._ids)
        self.send(id=number, method=method, params=params)
        return number

    def reply_to(self, number: int, gives_up: Callable[[], bool]) -> Json | None:
        with self._changed:
            self._changed.wait_for(lambda: number in self._replies or self.is_closed or gives_up())
        return self._replies.pop(number, None)
