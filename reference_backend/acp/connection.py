"""The agent's process, with JSON-RPC on its pipes."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from .. import limits
from ..config.environment import Environment
from ..errors import ErrorKind, TurnError
from ..process.causes import ended, excerpt, quoting
from ..process.exchange import exchange
from ..process.group import commands_of, is_alive
from ..process.wire import Json
from .rpc import Answer, Incoming, Rpc

Call = anyio.Future[Answer]


async def answer_to(call: Call) -> Json:
    if isinstance(answer := await call, Exception):
        raise answer
    return answer


class Connection:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.on_request: Callable[[Incoming], None] = lambda request: None
        self.on_update: Callable[[Json], None] = lambda params: None
        self.failure: TurnError | None = None
        """Why there is no agent any more."""
        self.has_died = False
        """It went without our ending it."""
        self.rpc = Rpc(self._send, lambda request: self.on_request(request), self._on_notification)
        # Unbounded, so that an agent which has stopped reading cannot block an answer or a cancel.
        self._outbox, self._stdin = anyio.create_memory_object_stream[bytes](math.inf)
        self._pid = 0
        self._commands: dict[str, Any] = {}
        self._next_look = -math.inf
        self._running = anyio.CancelScope()
        self._gone = anyio.Event()

    @property
    def idle(self) -> bool:
        """The agent is alive, and owes no answer."""
        return not (self.failure or self.rpc.pending)

    @property
    def diagnostics(self) -> str:
        return excerpt(self.rpc.output(), self.environment)

    async def run(self, argv: Sequence[str], cwd: Path) -> None:
        """Return when the process is gone, having failed every call that it left open."""
        failure = TurnError(ErrorKind.CANCELLED, "the session was closed")
        try:
            with self._running, self._outbox, self._stdin:
                status = await exchange(
                    argv,
                    cwd=cwd,
                    environment=self.environment,
                    stdin=self._stdin,
                    on_stdout=self.rpc.feed,
                    on_stderr=self.rpc.stderr.feed,
                    on_start=partial(setattr, self, "_pid"),
                )
                self.has_died = True
                self.rpc.close()
                failure = ended(status, self.rpc.output(), self.environment)
        except TurnError as error:
            failure = error
        finally:
            self.failure = failure
            self.rpc.fail_all(failure)
            self._gone.set()

    async def close(self) -> None:
        """End the process group. An idle agent first gets a moment to leave by itself."""
        self._outbox.close()
        with anyio.move_on_after(limits.EXIT_GRACE_SECONDS if self.idle else 0, shield=True):
            await self._gone.wait()
        self._running.cancel()
        with anyio.CancelScope(shield=True):
            await self._gone.wait()

    def start(
        self, method: str, params: Json, on_answer: Callable[[], None] = lambda: None
    ) -> Call:
        call = Call()

        def answered(answer: Answer) -> None:
            call.return_value = answer
            on_answer()

        if self.failure:
            call.return_value = self.failure
        else:
            self.rpc.request(method, params, answered)
        return call

    async def call(self, method: str, params: Json, timeout: float) -> Json:
        with anyio.move_on_after(timeout):
            return await answer_to(self.start(method, params))
        error = TurnError(ErrorKind.TIMEOUT, f"the agent did not answer {method} in {timeout:g} s")
        raise quoting(error, self.diagnostics)

    def is_running(self, command: str) -> bool:
        """Whether the agent has a process for this command. A burst of calls shares one look."""
        if time.monotonic() >= self._next_look:
            self._commands = commands_of(self._pid)
            self._next_look = time.monotonic() + limits.POLL_SECONDS
        return command in self._commands and is_alive(self._commands[command])

    def forget_output(self) -> None:
        """What the agent said in earlier turns does not explain a failure in this one."""
        self.rpc.stderr.clear()
        self.rpc.noise.clear()
        self._next_look = -math.inf

    def _send(self, data: bytes) -> None:
        with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
            self._outbox.send_nowait(data)

    def _on_notification(self, method: str, params: Json) -> None:
        if method == "session/update":
            self.on_update(params)
