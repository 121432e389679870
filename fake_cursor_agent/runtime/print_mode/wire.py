"""Shows a turn in print mode's three formats. Keys are written in their recorded order."""

from __future__ import annotations

from itertools import count

from .. import LOWER, TYPE_CHECKING, Json, Stop, Unsupported, compact, now_ms, random_text
from ..session import Session
from ..turn import pieces

if TYPE_CHECKING:
    from typing import Any, Literal

    from ..tools import ToolCall


class PrintWire:
    replay = ()  # Only an ACP client can have a chat sent to it again.

    def __init__(self, session: Session, output_format: Any, partial: bool) -> None:
        self._session = session
        self._cli = session.cli
        self.format: Literal["text", "json", "stream-json"] = output_format
        self._partial = partial
        self._id = {"session_id": session.chat.id}
        self._started_ms = now_ms()
        self._model_calls = count()
        self._model_call = self._next_model_call()
        self._open_calls = 0
        self._queries = 0
        self._is_thinking = False
        self._unsent: list[str] = []
        self._segments: list[str] = []

    def begin(self, prompt: str, model_name: str, credential: str) -> None:
        origin = {"apiKeySource": credential, "cwd": self._session.workspace}
        self._emit(
            "system", "init", **origin, **self._id, model=model_name, permissionMode="default"
        )
        self._emit("user", message=_message("user", prompt), **self._id)

    def think(self, text: str | list[str]) -> None:
        self._is_thinking = True
        for piece in pieces(text):
            self._emit("thinking", "delta", text=piece, **self._stamp())

    def say(self, text: str | list[str]) -> None:
        self._stop_thinking()
        self._unsent.append("".join(text))
        for piece in pieces(text) if self._partial else ():
            self._emit("assistant", message=_message("assistant", piece), **self._stamp())

    def flush(self) -> None:
        self._end_segment(**self._model_call, timestamp_ms=now_ms())

    def _interrupt(self) -> None:
        """Before a query or a retry, the whole segment has just the fields of a delta."""
        self._end_segment(timestamp_ms=now_ms())

    def extra_event(self, event: Json) -> None:
        kind = event.get("type")
        if kind in ("interaction_query", "retry", "connection"):
            self._interrupt()
        elif kind in ("tool_call", "result"):
            self.flush()
        if (kind and self.format == "stream-json") or (kind, self.format) == ("result", "json"):
            self._cli.process.out(compact(event | self._id))

    def fail(self, error: str | Json) -> None:
        raise self._cli.refusal(error) if isinstance(error, str) else Stop(error["text"])

    def answer(self, ending: str | Json) -> None:
        raise Unsupported("the steps 'stop_reason' and 'acp_error' need ACP")

    def check_cancelled(self, *, is_waiting: bool = False) -> None:
        """Print mode is cancelled only by a signal."""

    def request_file(self, args: Json) -> str | None:
        raise Unsupported("steps that ask the host for a file need ACP")

    def tool_started(self, call: ToolCall) -> None:
        is_shown = call.print_before_start()
        self.flush()
        self._open_calls += 1
        if call.args.get("no_start"):
            self._cli.log.write("fault", step="no_start")
        elif is_shown:
            self.repeat_start(call)

    def reconnect(self) -> None:
        self._interrupt()
        attempt = {**self._stamp(), "attempt": 1}
        address = self._cli.message("reconnect-address")
        self._emit("connection", "reconnecting", **attempt, endpoint_url=address)
        self._emit("retry", "starting", **attempt, is_resume=True)
        self._emit("retry", "resuming", **attempt, checkpoint_turn_count=1)
        self._emit("connection", "reconnected", **self._stamp())

    def repeat_start(self, call: ToolCall) -> None:
        self._tool_event("started", call, {"args": call.print_args(), **call.print_description()})

    def approves(self, call: ToolCall) -> bool:
        """With nobody to ask, the CLI answers no itself."""
        call.print_approval(is_approved=False)
        return False

    def confirms(self, call: ToolCall) -> bool:
        """Whether a scripted outcome stands. With nobody to ask, it always does."""
        if call.args.get("asks") or call.is_rejected:
            call.print_approval(is_approved=not call.is_rejected)
        return True

    def tool_completed(self, call: ToolCall) -> None:
        body = {
            **({"args": call.print_args()} if call.print_keeps_args() else {}),
            "result": call.print_result(),
            **(call.print_description() if call.has_run() else {}),
        }
        self._tool_event("completed", call, body, completedAtMs=str(now_ms()))
        self._open_calls -= 1
        if not self._open_calls:
            self._model_call = self._next_model_call()

    def finish(self, usage: Json, fields: Json) -> None:
        self._end_segment()
        if self.format == "text":
            self._cli.process.out("".join(self._segments[-1:]))
            return
        elapsed = now_ms() - self._started_ms
        times = {"duration_ms": elapsed, "duration_api_ms": elapsed}
        verdict = {"is_error": False}
        result: Json = {
            "type": "result",
            "subtype": "success",
            **({**verdict, **times} if self.format == "json" else {**times, **verdict}),
            "result": "".join(self._segments),
            **self._id,
            "request_id": self._session.request_id,
        }
        if self._cli.quirk("usage"):
            result["usage"] = {
                "inputTokens": usage["input"],
                "outputTokens": usage["output"],
                "cacheReadTokens": usage["cache_read"],
                "cacheWriteTokens": usage["cache_write"],
            }
            if usage["reasoning"] and self._cli.quirk("reasoning-tokens"):
                result["usage"]["reasoningTokens"] = usage["reasoning"]
        result = {key: value for key, value in (result | fields).items() if value is not None}
        self._cli.process.out(compact(result))

    def _stop_thinking(self) -> None:
        if self._is_thinking:
            self._is_thinking = False
            self._emit("thinking", "completed", **self._stamp())

    def _end_segment(self, **marks: object) -> None:
        self._stop_thinking()
        if text := "".join(self._unsent):
            self._unsent.clear()
            self._segments.append(text)
            self._emit("assistant", None, message=_message("assistant", text), **self._id, **marks)

    def _tool_event(self, subtype: str, call: ToolCall, body: Json, **end: str) -> None:
        shown: Json = {call.print_name: body}
        if self._cli.quirk("tool-call-times"):
            start = {"toolCallId": call.id, "startedAtMs": str(call.started_ms)}
            shown |= {"hookAdditionalContexts": [], **start, **end}
        fields = {"call_id": call.id, "tool_call": shown, **self._model_call, **self._stamp()}
        self._emit("tool_call", subtype, **fields)

    def query(self, topic: str, query: Json, response: Json) -> None:
        """Shows the CLI putting a question to itself, and answering it."""
        self._interrupt()
        name = f"{topic}Query"
        asked = {"query": {"id": self._queries, name: query}}
        answered = {"response": {"id": self._queries, f"{topic}Response": response}}
        self._queries += 1
        for subtype, body in (("request", asked), ("response", answered)):
            self._emit("interaction_query", subtype, query_type=name, **body, **self._stamp())

    def _next_model_call(self) -> Json:
        name = f"{self._session.request_id}-{next(self._model_calls)}-{random_text(4, LOWER)}"
        return {"model_call_id": name}

    def _stamp(self) -> Json:
        return {**self._id, "timestamp_ms": now_ms()}

    def _emit(self, kind: str, subtype: str | None = None, /, **fields: object) -> None:
        if self.format == "stream-json":
            head = {"type": kind, "subtype": subtype} if subtype else {"type": kind}
            self._cli.process.out(compact({**head, **fields}))


def _message(role: str, text: str) -> Json:
    return {"role": role, "content": [{"type": "text", "text": text}]}
