"""Where the agent's requests arrive. Each gets exactly one answer, during a turn or outside one."""

from collections.abc import Awaitable, Callable

import anyio
from anyio.abc import TaskGroup

from ..path_gate import PathGate
from ..process.wire import Json
from .decisions import Decisions, outcome
from .file_requests import OPERATIONS, answer_file_request
from .rpc import METHOD_NOT_FOUND, Incoming, Rpc, RpcError

_DECISIONS: dict[str, Callable[[Decisions, Json], Awaitable[Json]]] = {
    "session/request_permission": Decisions.permission,
    "cursor/create_plan": Decisions.plan,
    "cursor/ask_question": Decisions.questions,
}
_NO_TURN = "no turn is running"


class Desk:
    def __init__(
        self,
        rpc: Rpc,
        gate: PathGate,
        tasks: TaskGroup,
        decisions: Decisions | None = None,
        file_refusal: str | None = _NO_TURN,
    ) -> None:
        self._rpc = rpc
        self._gate = gate
        self._tasks = tasks
        self._decisions = decisions
        self._file_refusal = file_refusal
        self._undecided: dict[Incoming, anyio.CancelScope] = {}

    def receive(self, request: Incoming) -> None:
        if request.method in OPERATIONS:
            self._tasks.start_soon(self._serve_file, request, self._file_refusal)
        elif request.method not in _DECISIONS:
            self._rpc.respond(request, self._acknowledge(request.method, request.params))
        elif self._decisions:
            scope = self._undecided[request] = anyio.CancelScope()
            self._tasks.start_soon(self._decide, self._decisions, request, scope)
        else:
            self._rpc.respond(request, outcome("cancelled"))

    def close(self) -> None:
        """Answer what is undecided, and whatever still comes, with `cancelled`."""
        self._decisions, self._file_refusal = None, _NO_TURN
        for request, scope in self._undecided.items():
            scope.cancel()
            self._rpc.respond(request, outcome("cancelled"))
        self._undecided.clear()

    async def _decide(
        self, decisions: Decisions, request: Incoming, scope: anyio.CancelScope
    ) -> None:
        with scope:
            await anyio.lowlevel.checkpoint_if_cancelled()
            answer = await _DECISIONS[request.method](decisions, request.params)
            if self._undecided.pop(request, None):
                self._rpc.respond(request, answer)

    async def _serve_file(self, request: Incoming, refusal: str | None) -> None:
        with anyio.CancelScope(shield=True):
            answer = await anyio.to_thread.run_sync(
                answer_file_request, self._gate, request, refusal
            )
        self._rpc.respond(request, answer)

    def _acknowledge(self, method: str, params: Json) -> Json | RpcError:
        match method:
            case "cursor/update_todos":
                if self._decisions:
                    self._decisions.todos(params)
                return outcome("accepted", todos=params.get("todos", []))
            case "cursor/task":
                return outcome("completed")
            case "cursor/generate_image":
                return outcome("rejected", reason="This host does not generate images.")
        return RpcError(METHOD_NOT_FOUND, f"Method not found: {method}")
