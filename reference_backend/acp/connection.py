"""The agent's process, with JSON-RPC on its pipes."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from .. import limits
from ..config.git import project_root
from ..config.user_config import UserConfig
from ..errors import ErrorKind, TurnError
from ..path_gate import PathGate
from ..process.causes import ended, excerpt, quoting
from ..process.discovery import Cli
from ..process.exchange import exchange
from ..process.group import commands_of, is_alive
from ..process.wire import Json
from ..tasks import Detached, task_group
from .requests import Responder
from .rpc import Answer, Rpc

Call = anyio.Future[Answer]


async def answer_to(call: Call) -> Json:
    if isinstance(answer := await call, Exception):
        raise answer
    return answer


class Connection:
    """Starts the agent, in a task of its own. It runs until `aclose`, or the event loop's end."""

    def __init__(
        self, cli: Cli, workspace: Path, config: UserConfig, flags: Sequence[str] = ()
    ) -> None:
        self.failure: TurnError | None = None
        """Why there is no agent any more."""
        self.has_died = False
        """It went without our ending it."""
        self.rpc = Rpc(self._send)
        self._pid = 0
        self._commands: dict[str, Any] = {}
        self._next_look = -math.inf
        self._running = anyio.CancelScope()
        self._closed = anyio.Event()
        environment = cli.environment
        if not cli.settings.open_browser:
            environment = environment.adding(NO_OPEN_BROWSER="1")
        argv = [str(cli.command), *flags, *cli.settings.cli_args, "acp"]
        self.gate = PathGate(project_root(workspace), environment.state_dir / "audit.jsonl")
        with ExitStack() as files:
            files.enter_context(self.gate)
            self.environment = files.enter_context(config.copied(environment, "acp-sessions"))
            # Unbounded, so an agent that has stopped reading cannot block an answer or a cancel.
            self._outbox, self._stdin = anyio.create_memory_object_stream[bytes](math.inf)
            self._task = Detached(partial(self._keep, argv, workspace, files.pop_all()))

    @property
    def idle(self) -> bool:
        """The agent is alive, and owes no answer."""
        return not (self.failure or self.rpc.pending)

    @property
    def diagnostics(self) -> str:
        return excerpt(self.rpc.output(), self.environment)

    async def _keep(self, argv: Sequence[str], cwd: Path, files: ExitStack) -> None:
        with files:
            async with task_group() as tasks:
                self.rpc.on_request = Responder(self.rpc, self.gate, tasks).receive
                await self._run(argv, cwd)
                await self._closed.wait()  # A turn may yet read its servers' notes in the folder.

    async def _run(self, argv: Sequence[str], cwd: Path) -> None:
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

    async def aclose(self) -> None:
        """End the process group. An idle agent first gets a moment to leave by itself."""
        grace = limits.EXIT_GRACE_SECONDS if self.idle else 0
        self._running.deadline = anyio.current_time() + grace
        self._outbox.close()
        self._closed.set()
        await self._task.wait()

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
