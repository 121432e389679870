"""Shows a turn to an ACP client, and asks it what the real agent asks."""

from __future__ import annotations

import os

from .. import Cancelled, Json
from ..encoding import object_at
from ..session import Session
from ..settings import UserSettings
from ..tools import REJECTED, ToolCall, question_of
from ..turn import pieces
from . import shapes
from .connection import Connection


def text_chunk(kind: str, text: str) -> Json:
    return {"sessionUpdate": kind, "content": {"type": "text", "text": text}}


def file_request(session: str, workspace: str, args: Json) -> tuple[str, Json]:
    params = {"sessionId": session, **args, "path": os.path.join(workspace, args["path"])}
    if "text" in params:
        params["content"] = params.pop("text")
    return f"fs/{'write' if 'content' in params else 'read'}_text_file", params


class AcpWire:
    def __init__(
        self, connection: Connection, session: Session, request: object, prompt: str
    ) -> None:
        self.is_cancelled = False
        self._connection = connection
        self._session = session
        self._cli = session.cli
        self._request = request
        self._is_answered = False
        self._fetches = 0
        # What `session/load` will send: a merged chunk for each message, and renamed tools.
        self._replay = [text_chunk("user_message_chunk", prompt)]
        self._replayed_items = 0

    def update(self, update: Json) -> None:
        self._connection.update(self._session.chat.id, update)

    def think(self, text: str) -> None:
        self._stream("agent_thought_chunk", text, pieces(text))

    def say(self, text: str) -> None:
        self._stream("agent_message_chunk", text, pieces(text))

    def _stream(self, kind: str, text: str, parts: list[str]) -> None:
        if self._replay[-1]["sessionUpdate"] == kind:
            self._replay[-1]["content"]["text"] += text
        else:
            self._replay.append(text_chunk(kind, text))
            self._replayed_items += 1
        for part in parts:
            self.update(text_chunk(kind, part))

    def fail(self, name: str) -> None:
        """A failure of the service arrives as text, and the turn ends as if all were well."""
        text = self._cli.message(f"acp-{name}")
        self._stream("agent_message_chunk", text, [text])

    def flush(self) -> None:
        """Nothing is held back over ACP."""

    def check_cancelled(self, *, is_waiting: bool = False) -> None:
        if self.is_cancelled or (is_waiting and self._connection.is_closed):
            raise Cancelled

    def extra_event(self, event: Json) -> None:
        if "sessionUpdate" in event:
            self.update(event)

    def tool_started(self, call: ToolCall) -> None:
        if call.kind == "find_tool":  # No source shows a lookup over ACP.
            return
        self.update(
            {"sessionUpdate": "tool_call", "toolCallId": call.id, **shapes.announcement(call)}
        )
        if self._cli.quirk("acp-refines-tools") and (refinement := shapes.refinement(call)):
            self.update(_tool_update(call.id, refinement))
        self.update(_tool_update(call.id, {"status": "in_progress"}))

    def tool_completed(self, call: ToolCall) -> None:
        if call.kind == "find_tool":
            return
        completion = {"status": "completed", **shapes.completion(call)}
        self.update(_tool_update(call.id, completion))
        name = f"replay-{len(self._session.chat.turns)}-{self._replayed_items}"
        self._replayed_items += 1
        whole = shapes.announcement(call) | shapes.refinement(call)
        self._replay.append({"sessionUpdate": "tool_call", "toolCallId": name, **whole})
        self._replay.append(_tool_update(name, completion))
        if afterword := shapes.afterword(call, self._cli.quirk("acp-subagent-type")):
            self._connection.request(*afterword)

    def _ask(self, method: str, params: Json) -> Json:
        number = self._connection.request(method, params)
        reply = self._connection.reply_to(number, lambda: self.is_cancelled)
        if reply is None:
            raise Cancelled
        return reply

    def _chosen_option(self, subject: Json, options: list[Json]) -> object:
        params = {"sessionId": self._session.chat.id, "toolCall": subject, "options": options}
        outcome = _outcome(self._ask("session/request_permission", params))
        return outcome.get("optionId") if outcome.get("outcome") == "selected" else None

    def approves(self, call: ToolCall) -> bool:
        subject = shapes.permission_subject(call, self._fetches)
        self._fetches += call.kind == "fetch"
        options = shapes.PERMISSION_OPTIONS
        if self._cli.script.get("odd_options"):
            options = [option | {"optionId": f"o{n}"} for n, option in enumerate(options[::-1])]
        option_id = self._chosen_option(subject, options)
        chosen = next(
            (option["kind"] for option in options if option["optionId"] == option_id), None
        )
        if chosen == "allow_always" and call.kind == "shell":
            rule = f"Shell({shapes.program(call)})"
            UserSettings(self._cli).allow(rule)
            self._session.permissions.allow(rule)
        return chosen in ("allow_once", "allow_always")

    def consult(self, call: ToolCall) -> None:
        answer = self._propose_plan(call) if call.kind == "plan" else self._ask_question(call)
        if answer is None:
            call.outcome = REJECTED
        call.text = answer or ""

    def _propose_plan(self, call: ToolCall) -> str | None:
        entry = {"content": call.args["name"], "priority": "medium", "status": "pending"}
        self.update({"sessionUpdate": "plan", "entries": [entry]})
        plan = {
            "toolCallId": call.id,
            "name": call.args["name"],
            "plan": call.args["text"],
            "todos": [],
        }
        reply = self._ask("cursor/create_plan", plan)
        is_accepted = _is_unknown_method(reply) or _outcome(reply).get("outcome") == "accepted"
        return "The plan was accepted." if is_accepted else None

    def _ask_question(self, call: ToolCall) -> str | None:
        asked = question_of(call)
        reply = self._ask("cursor/ask_question", {"toolCallId": call.id, **asked})
        if not _is_unknown_method(reply):
            outcome = _outcome(reply)
            return str(outcome.get("answers")) if outcome.get("outcome") == "answered" else None
        labels = call.args["options"]
        options = [{"optionId": label, "name": label, "kind": "allow_once"} for label in labels]
        options.append({"optionId": "__ask_question_skip__", "name": "Skip", "kind": "reject_once"})
        subject = {"toolCallId": f"{call.id}_q0", "title": asked["title"], "kind": "other"}
        chosen = self._chosen_option(subject | {"status": "pending"}, options)
        return str(chosen) if chosen in labels else None

    def request_file(self, args: Json) -> str | None:
        """Never seen from the real CLI. Sent even if not advertised, to test the refusal."""
        reply = self._ask(*file_request(self._session.chat.id, self._session.workspace, args))
        return None if "error" in reply else str(object_at(reply, "result").get("content", ""))

    def history(self) -> Json:
        return {"replay": self._replay}

    def finish(self, usage: Json) -> None:
        self.answer("end_turn")

    def answer(self, reason: str) -> None:
        if not self._is_answered:
            self._is_answered = True
            self._cli.log.write("answer", reason=reason)
            self._connection.send(id=self._request, result={"stopReason": reason})


def _tool_update(call_id: str, fields: Json) -> Json:
    return {"sessionUpdate": "tool_call_update", "toolCallId": call_id, **fields}


def _outcome(reply: Json) -> Json:
    """A reply without the nested `outcome` reads as cancelled."""
    return object_at(reply, "result", "outcome")


def _is_unknown_method(reply: Json) -> bool:
    return object_at(reply, "error").get("code") == -32601
