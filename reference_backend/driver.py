"""The backend's door to the conformance suite: `python -m reference_backend.driver TRANSPORT`.

One JSON object per line, in and out. The working folder is the workspace.
"""

import json
import os
import sys
from collections.abc import AsyncIterator
from typing import Any

import anyio
from anyio.abc import TaskStatus

from . import Session, Settings, TextDelta, ToolFinished, limits
from .buffers import Lines
from .request import PermissionHandler
from .tasks import on_stop_signal, task_group
from .transports import TRANSPORTS, TransportName

_FIELD_TYPES: dict[str, type | tuple[type, ...]] = {
    "text": str,
    "model": str,
    "aliases": dict,
    "thinking": str,
    "images": list,
    "system_prompt": str,
    "read_only": bool,
    "full_access": bool,
    "timeout": (int, float),
    "session": str,
    "approve": bool,
}


class Driver:
    def __init__(self, transport: TransportName) -> None:
        self._session = Session(transport=transport)
        self._has_prompted = False
        self._listening = anyio.CancelScope()

    async def serve(self) -> None:
        async with on_stop_signal(self._stop), self._session, task_group() as tasks:
            with self._listening:
                async for message in _messages():
                    match message:
                        case {"type": "prompt"}:
                            with anyio.CancelScope(shield=True):
                                await tasks.start(self._answer, message)
                        case {"type": "cancel"}:
                            self._session.cancel()
            if self._listening.cancel_called:
                self._session.cancel()

    def _stop(self) -> None:
        self._listening.cancel()
        self._session.cancel()

    async def _answer(self, message: dict[str, Any], *, task_status: TaskStatus[None]) -> None:
        fields = {name: message[name] for name in _FIELD_TYPES if message.get(name) is not None}
        if problem := self._problem(fields):
            _send(type="done", ok=False, error=problem, session=self._session.id)
            task_status.started()
            return
        self._has_prompted = True
        if "session" in fields:
            self._session.id = fields.pop("session")
        if "approve" in fields:
            fields["on_permission"] = _answering(fields.pop("approve"))
        self._session.settings = Settings(
            aliases=fields.pop("aliases", {}), full_access=fields.pop("full_access", False)
        )
        async with self._session.stream(fields.pop("text", ""), **fields) as turn:
            task_status.started()
            async for event in turn:
                match event:
                    case TextDelta():
                        _send(type="text", text=event.text)
                    case ToolFinished():
                        _send(type="tool", name=event.name, status=event.status)
        result = turn.result
        if result.error:
            _send(type="done", ok=False, error=result.error.message, session=result.session)
        else:
            usage = result.to_json()["usage"]
            _send(type="done", ok=True, text=result.text, usage=usage, session=result.session)

    def _problem(self, fields: dict[str, Any]) -> str | None:
        if wrong := [name for name, value in fields.items() if not _is_valid(name, value)]:
            return f"wrong type of value for {', '.join(wrong)}"
        if "session" in fields and self._has_prompted:
            return "only the first prompt may have a session"
        return None


def _answering(approve: bool) -> PermissionHandler:
    async def answer(_: object) -> bool:
        return approve

    return answer


def _is_valid(name: str, value: object) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, _FIELD_TYPES[name]) and all(isinstance(item, str) for item in items)


async def _messages() -> AsyncIterator[object]:
    lines = Lines(sys.maxsize)  # A prompt that is too large still deserves its answer.
    while True:
        data = await anyio.to_thread.run_sync(os.read, 0, limits.MIB, abandon_on_cancel=True)
        for line in lines.feed(data) if data else lines.close():
            try:
                yield json.loads(line)
            except ValueError:
                print("ignored a line that is not JSON", file=sys.stderr)
        if not data:
            return


def _send(**message: object) -> None:
    print(json.dumps(message), flush=True)


async def _serve(transport: TransportName) -> None:
    await Driver(transport).serve()


def main() -> None:
    for transport in TRANSPORTS:
        if sys.argv[1:] == [transport]:
            anyio.run(_serve, transport)
            return
    print(f"usage: python -m reference_backend.driver {'|'.join(TRANSPORTS)}", file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    main()
