"""The backend's door to the conformance suite: `python -m reference_backend.driver print`.

One JSON object per line, in and out. The working folder is the workspace.
"""

import json
import os
import sys
from collections.abc import AsyncIterator
from typing import Any

import anyio
from anyio.abc import TaskStatus

from . import Session, Settings, TextDelta, ToolFinished, Turn, limits
from .buffers import Lines
from .tasks import on_stop_signal, task_group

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
}


class Driver:
    def __init__(self) -> None:
        self._session = Session()
        self._turns: set[Turn] = set()
        self._listening = anyio.CancelScope()

    async def serve(self) -> None:
        async with on_stop_signal(self._stop), task_group() as tasks:
            with self._listening:
                async for message in _messages():
                    match message:
                        case {"type": "prompt"}:
                            with anyio.CancelScope(shield=True):
                                await tasks.start(self._answer, message)
                        case {"type": "cancel"}:
                            self._cancel()
            if self._listening.cancel_called:
                self._cancel()

    def _cancel(self) -> None:
        for turn in self._turns:
            turn.cancel()

    def _stop(self) -> None:
        self._listening.cancel()
        self._cancel()

    async def _answer(self, message: dict[str, Any], *, task_status: TaskStatus[None]) -> None:
        fields = {name: message[name] for name in _FIELD_TYPES if message.get(name) is not None}
        if wrong := [name for name, value in fields.items() if not _is_valid(name, value)]:
            _send(type="done", ok=False, error=f"wrong type of value for {', '.join(wrong)}")
            task_status.started()
            return
        self._session.settings = Settings(
            aliases=fields.pop("aliases", {}), full_access=fields.pop("full_access", False)
        )
        async with self._session.stream(fields.pop("text", ""), **fields) as turn:
            self._turns.add(turn)
            task_status.started()
            async for event in turn:
                match event:
                    case TextDelta():
                        _send(type="text", text=event.text)
                    case ToolFinished():
                        _send(type="tool", name=event.name, status=event.status)
        self._turns.remove(turn)
        result = turn.result
        if result.error:
            _send(type="done", ok=False, error=result.error.message)
        else:
            _send(type="done", ok=True, text=result.text, usage=result.to_json()["usage"])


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


async def _serve() -> None:
    await Driver().serve()


def main() -> None:
    if sys.argv[1:] != ["print"]:
        print("usage: python -m reference_backend.driver print", file=sys.stderr)
        sys.exit(2)
    anyio.run(_serve)


if __name__ == "__main__":
    main()
