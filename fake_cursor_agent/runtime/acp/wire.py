"""Shows a turn to an ACP client, and asks it what the real agent asks."""

from __future__ import annotations

import os

from .. import TYPE_CHECKING, Cancelled, Json, object_at
from ..session import Session
from ..turn import pieces
from .connection import Connection, scripted_error

if TYPE_CHECKING:
    from typing import Literal

    from ..tools import ToolCall

AWAITED = ("session/request_permission", "cursor/ask_question", "cursor/create_plan")
PERMISSION_OPTIONS = [
    {"optionId": "allow-once", "name": "Allow once", "kind": "allow_once"},
    {"optionId": "allow-always", "name": "Allow always", "kind": "allow_always"},
    {"optionId": "reject-once", "name": "Reject", "kind": "reject_once"},
]


def _text_chunk(kind: str, text: str) -> Json:
    return {"sessionUpdate": kind, "content": {"type": "text", "text": text}}


class AcpWire:
    format: Literal["acp"] = "acp"

    def __init__(
        self, connection: Connection, session: Session, request: object, prompt: str
    ) -> None:
        self.is_cancelled = False
        self._connection = connection
        self._session = session
        self._cli = session.cli
        self._request = request
        self._is_answered = False
        self._asked_about: list[str] = []
        # What `session/load` will send: a merged chunk for each message, and renamed tools.
        self.replay = [_text_chunk("user_message_chunk", prompt)]
        self._replayed_items = 0

    def update(self, update: Json) -> None:
        self._connection.update(self._session.chat.id, update)

    def think(self, text: str | list[str]) -> None:
        self._stream("agent_thought_chunk", pieces(text))

    def say(self, text: str | list[str]) -> None:
        self._stream("agent_message_chunk", pieces(text))

    def _stream(self, kind: str, parts: list[str]) -> None:
        if self.replay[-1]["sessionUpdate"] != kind:
            self.replay.append(_text_chunk(kind, ""))
            self._replayed_items += 1
        self.replay[-1]["content"]["text"] += "".join(parts)
        for part in parts:
            self.update(_text_chunk(kind, part))

    def fail(self, error: str | Json) -> None:
        """A failure of the service arrives as text, and the turn ends as if all were well."""
        if isinstance(error, str):
            text = self._cli.message(f"acp-{error}")
        else:
            text = error.get("acp_text", f"\n\nError: {error['text'].removeprefix('Error: ')}")
        self._stream("agent_message_chunk", [text])

    def flush(self) -> None:
        """Nothing is held back over ACP."""

    def check_cancelled(self, *, is_waiting: bool = False) -> None:
        if self.is_cancelled or (is_waiting and self._connection.is_closed):
            raise Cancelled

    def extra_event(self, event: Json) -> None:
        if "sessionUpdate" in event:
            self.update(event)
        elif "method" in event and "type" not in event:
            method, params = str(event["method"]), object_at(event, "params")
            params = params | (
                {"sessionId": self._session.chat.id} if "sessionId" in params else {}
            )
            if "id" not in event:
                self._connection.send(method=method, params=params)
            elif method in AWAITED:
                self._ask(method, params)
            else:
                self._connection.request(method, params)

    def tool_started(self, call: ToolCall) -> None:
        if call.acp_title is None:
            return
        arrives = call.args.get("acp_input", call.acp_input)
        is_refined = "acp_input" in call.args or self._cli.quirk("acp-refines-tools")
        refinement = call.acp_refinement()
        known = refinement if arrives == "first" else {}
        self.update(_tool_call(call.id, call.acp_announcement() | known))
        if arrives == "later" and is_refined and refinement:
            self.update(_tool_update(call.id, refinement))
        self.update(_tool_update(call.id, {"status": "in_progress"}))

    def reconnect(self) -> None:
        """No source shows one over ACP."""

    def repeat_start(self, call: ToolCall) -> None:
        """Nor this."""

    def query(self, topic: str, query: Json, response: Json) -> None:
        """Nor this."""

    def confirms(self, call: ToolCall) -> bool:
        """Whether a scripted outcome stands. It does not if the client is asked, and refuses."""
        return not call.args.get("asks") or self.approves(call)

    def tool_completed(self, call: ToolCall) -> None:
        if call.acp_title is None:
            return
        completion = {"status": "completed", **call.acp_result()}
        self.update(_tool_update(call.id, completion))
        name = f"replay-{len(self._session.chat.turns)}-{self._replayed_items}"
        self._replayed_items += 1
        self.replay.append(_tool_call(name, call.acp_announcement() | call.acp_refinement()))
        self.replay.append(_tool_update(name, completion))
        if follow_up := call.acp_follow_up():
            method, params = follow_up
            self._connection.request(method, {"toolCallId": call.id, **params})

    def _ask(self, method: str, params: Json) -> Json:
        number = self._connection.request(method, params)
        reply = self._connection.reply_to(number, lambda: self.is_cancelled)
        if reply is None:
            raise Cancelled
        return reply

    def ask_extension(self, method: str, params: Json) -> Json | None:
        """The outcome of a `cursor/*` request, or None if the client lacks the method."""
        reply = self._ask(method, params)
        return None if object_at(reply, "error").get("code") == -32601 else _outcome(reply)

    def chosen_option(self, subject: Json, options: list[Json]) -> object:
        params = {"sessionId": self._session.chat.id, "toolCall": subject, "options": options}
        outcome = _outcome(self._ask("session/request_permission", params))
        return outcome.get("optionId") if outcome.get("outcome") == "selected" else None

    def approves(self, call: ToolCall) -> bool:
        shown = call.acp_announcement() | call.acp_refinement()
        subject = {"toolCallId": call.id, **{k: shown[k] for k in ("title", "kind", "status")}}
        subject |= call.acp_permission(self._asked_about.count(call.step))
        self._asked_about.append(call.step)
        options = PERMISSION_OPTIONS
        if self._cli.script.get("odd_options"):
            options = [option | {"optionId": f"o{n}"} for n, option in enumerate(options[::-1])]
        option_id = self.chosen_option(subject, options)
        chosen = next(
            (option["kind"] for option in options if option["optionId"] == option_id), None
        )
        if chosen == "allow_always":
            call.allow_always()
        return chosen in ("allow_once", "allow_always")

    def request_file(self, args: Json) -> str | None:
        """Never seen from the real CLI. Sent even if not advertised, to test the refusal."""
        path = os.path.join(self._session.workspace, args["path"])
        params = {"sessionId": self._session.chat.id, **args, "path": path}
        if "text" in params:
            params["content"] = params.pop("text")
        reply = self._ask(f"fs/{'write' if 'text' in args else 'read'}_text_file", params)
        return None if "error" in reply else str(object_at(reply, "result").get("content", ""))

    def finish(self, usage: Json, fields: Json) -> None:
        self.answer("end_turn")

    def answer(self, ending: str | Json) -> None:
        """Once, with a stop reason or with a JSON-RPC error."""
        if self._is_answered:
            return
        self._is_answered = True
        self._cli.log.write("answer", reason=ending if isinstance(ending, str) else "error")
        if isinstance(ending, str):
            self._connection.send(id=self._request, result={"stopReason": ending})
        else:
            self._connection.send(id=self._request, error=scripted_error(ending).body)


def _tool_call(call_id: str, fields: Json) -> Json:
    return {"sessionUpdate": "tool_call", "toolCallId": call_id, **fields}


def _tool_update(call_id: str, fields: Json) -> Json:
    return {"sessionUpdate": "tool_call_update", "toolCallId": call_id, **fields}


def _outcome(reply: Json) -> Json:
    """A reply without the nested `outcome` reads as cancelled."""
    return object_at(reply, "result", "outcome")
