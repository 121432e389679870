"""Answers each request with one `done`, in order, and listens for `cancel` meanwhile."""

import json
import os
import sys
from collections.abc import AsyncIterator
from typing import Any

import anyio

from .. import Session, TransportName, TurnError, limits
from ..process.wire import Lines
from ..tasks import on_stop_signal, task_group
from .requests import REQUESTS, Chat, Fields, send

# Room for the largest prompt, even if JSON takes six bytes for each of its own.
_REQUEST_BYTES = 8 * limits.PROMPT_BYTES


async def _receive() -> AsyncIterator[Any]:
    lines = Lines(_REQUEST_BYTES)
    while True:
        data = await anyio.to_thread.run_sync(os.read, 0, limits.MIB, abandon_on_cancel=True)
        for line in lines.feed(data) if data else lines.close():
            try:
                yield json.loads(line)
            except (RecursionError, ValueError):
                print("ignored a line that is not JSON", file=sys.stderr)
        if not data:
            return


class Driver:
    def __init__(self, transport: TransportName, *, owns_workspace: bool) -> None:
        self._transport = transport
        self._session = Session(transport=transport)
        self._chat = Chat(self._session, owns_workspace=owns_workspace)
        self._listening = anyio.CancelScope()
        self._one_at_a_time = anyio.Lock()
        self._unanswered: set[anyio.CancelScope] = set()

    async def serve(self) -> None:
        async with on_stop_signal(self._stop), self._session, task_group() as tasks:
            with self._listening:
                async for message in _receive():
                    match message:
                        case {"type": str(kind)} if kind == "prompt" or kind in REQUESTS:
                            self._unanswered.add(scope := anyio.CancelScope())
                            tasks.start_soon(self._answer, message, scope)
                        case {"type": "cancel"}:
                            self._cancel()
            if self._listening.cancel_called:
                self._cancel()

    def _stop(self) -> None:
        self._listening.cancel()
        self._cancel()

    def _cancel(self) -> None:
        self._session.cancel()
        for scope in self._unanswered:
            scope.cancel()

    async def _answer(self, message: dict[str, Any], scope: anyio.CancelScope) -> None:
        async with self._one_at_a_time:
            answer: Fields = {"ok": False, "error": "the turn was cancelled"}
            with scope:
                try:
                    answer = await self._perform(message)
                except (TurnError, ValueError) as error:
                    answer = {"ok": False, "error": str(error)}
            self._unanswered.remove(scope)
            chat = {"session": self._session.id} if message["type"] == "prompt" else {}
            send(type="done", **{**chat, **answer})

    async def _perform(self, message: Fields) -> Fields:
        """The library checks the values, as it does for any caller."""
        await anyio.lowlevel.checkpoint_if_cancelled()
        fields = {name: value for name, value in message.items() if value is not None}
        if fields["type"] == "prompt":
            return await self._chat.prompt(fields)
        return await REQUESTS[fields["type"]](fields, self._transport)
