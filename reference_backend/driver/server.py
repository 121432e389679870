"""Answers each request with one `done`, in order, and listens for `cancel` meanwhile."""

from typing import Any

import anyio

from .. import Session, TransportName, TurnError
from ..tasks import on_stop_signal, task_group
from .messages import Fields, fields_of, receive, send
from .requests import REQUESTS, Chat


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
                async for message in receive():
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
                    answer = await self._perform(message["type"], fields_of(message))
                except (TurnError, ValueError) as error:
                    answer = {"ok": False, "error": str(error)}
            self._unanswered.remove(scope)
            chat = {"session": self._session.id} if message["type"] == "prompt" else {}
            send(type="done", **{**chat, **answer})

    async def _perform(self, kind: str, fields: Fields) -> Fields:
        await anyio.lowlevel.checkpoint_if_cancelled()
        if kind == "prompt":
            return await self._chat.prompt(fields)
        return await REQUESTS[kind](fields, self._transport)
