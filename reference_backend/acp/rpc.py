"""JSON-RPC 2.0, one message a line. Bytes in, bytes and callbacks out."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

from ..errors import TurnError
from ..process.wire import Json, Messages, mapping, string

METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
AUTHENTICATION_REQUIRED = -32000
RESOURCE_NOT_FOUND = -32002


class RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


Answer = Json | RpcError | TurnError
"""An `RpcError` if the agent refused, and a `TurnError` if it is gone."""


@dataclass(frozen=True, slots=True, eq=False)
class Incoming:
    """A request from the agent."""

    id: object
    method: str
    params: Json


class Rpc(Messages):
    def __init__(self, send: Callable[[bytes], None]) -> None:
        super().__init__()
        self.on_request: Callable[[Incoming], None] = lambda request: None
        self.on_update: Callable[[Json], None] = lambda params: None
        self._send = send
        self._ids = count(1)
        self.pending: dict[int, Callable[[Answer], None]] = {}

    def request(self, method: str, params: Json, on_answer: Callable[[Answer], None]) -> None:
        """`on_answer` runs before any later message is looked at."""
        number = next(self._ids)
        self.pending[number] = on_answer
        self._write(id=number, method=method, params=params)

    def fail_all(self, error: TurnError) -> None:
        while self.pending:
            self.pending.popitem()[1](error)

    def notify(self, method: str, params: Json) -> None:
        self._write(method=method, params=params)

    def respond(self, request: Incoming, answer: Answer) -> None:
        if isinstance(answer, RpcError):
            self._write(id=request.id, error={"code": answer.code, "message": str(answer)})
        else:
            self._write(id=request.id, result=answer)

    def _receive(self, messages: Iterable[Json]) -> None:
        for message in messages:
            # The agent numbers its own requests, from 0, so an id alone says nothing.
            if "method" in message:
                method, params = string(message["method"]), mapping(message.get("params"))
                if "id" in message:
                    self.on_request(Incoming(message["id"], method, params))
                elif method == "session/update":
                    self.on_update(params)
            elif type(number := message.get("id")) is int and number in self.pending:
                if message.get("error") is not None:
                    self.pending.pop(number)(_error(mapping(message["error"])))
                elif "result" in message:
                    self.pending.pop(number)(mapping(message["result"]))

    def _write(self, **fields: object) -> None:
        line = json.dumps({"jsonrpc": "2.0", **fields}, separators=(",", ":"))
        self._send(f"{line}\n".encode())


def _error(sent: Json) -> RpcError:
    """The message is only the code's name. The reason is in `data`, whose shape varies."""
    match data := sent.get("data"):
        case {"message": str(reason)} | {"details": str(reason)} | str(reason):
            pass
        case _:
            reason = json.dumps(data) if data else ""
    code = sent.get("code")
    message = ": ".join(filter(None, (string(sent.get("message")), reason)))
    return RpcError(code if isinstance(code, int) else INTERNAL_ERROR, message)
