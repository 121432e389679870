"""From the bytes of `--output-format stream-json` to events and a verdict."""

from typing import Any

from .. import limits
from ..events import PlanProposed, Started, TextDelta, ThoughtDelta, ToolStarted
from ..process.buffers import Lines, Tail
from ..process.wire import block_text, parse_line, string
from ..result import Usage
from ..turn.progress import Progress
from .reply import Reply
from .tools import tool_finished, tool_started

_USAGE_KEYS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class Decoder:
    def __init__(self, progress: Progress) -> None:
        self.reported_error: str | None = None
        """The text of a result event that was an error."""
        self.noise = Tail(limits.STDERR_BYTES)
        """Lines of plain text, which may explain a failure."""
        self._progress = progress
        self._lines = Lines(limits.LINE_BYTES)
        self._reply = Reply()

    @property
    def settled(self) -> bool:
        return self._progress.succeeded or self.reported_error is not None

    @property
    def dropped_lines(self) -> int:
        return self._lines.dropped

    def feed(self, data: bytes) -> None:
        self._decode(self._lines.feed(data))

    def close(self) -> None:
        self._decode(self._lines.close())

    def _decode(self, lines: list[bytes]) -> None:
        for line in lines:
            if self.settled:
                return
            self._dispatch(parse_line(line, self.noise))

    def _dispatch(self, event: Any) -> None:
        emit = self._progress.emit
        match event:
            case {"type": "system", "subtype": "init", "session_id": str(session)}:
                emit(Started(session, string(event.get("model")) or None))
            case {"type": "thinking", "subtype": "delta", "text": str(text)} if text:
                emit(ThoughtDelta(text))
            case {"type": "assistant", "message": {"content": list(content)}}:
                is_delta = "timestamp_ms" in event and "model_call_id" not in event
                text = "".join(map(block_text, content))
                self._say(self._reply.delta(text) if is_delta else self._reply.segment(text))
            case {"type": "tool_call", "call_id": str(call_id), "tool_call": dict(call)}:
                if event.get("subtype") == "started":
                    self._reply.tool_call()
                    self._start_tool(tool_started(call_id, call))
                elif event.get("subtype") == "completed":
                    emit(tool_finished(call_id, call))
            case {"type": "result"}:
                self._settle(event)

    def _start_tool(self, tool: ToolStarted) -> None:
        self._progress.emit(tool)
        if tool.name == "createPlan" and (plan := string(tool.arguments.get("plan"))):
            self._progress.emit(PlanProposed(tool.id, string(tool.arguments.get("name")), plan))

    def _settle(self, event: dict[str, Any]) -> None:
        text = string(event.get("result"))
        if event.get("subtype") != "success" or event.get("is_error"):
            self.reported_error = text or string(event.get("error"))
            return
        self._progress.session = string(event.get("session_id")) or self._progress.session
        new, reply = self._reply.finish(text)
        self._say(new)
        self._progress.succeed(reply, _usage(event.get("usage")))

    def _say(self, text: str) -> None:
        if text:
            self._progress.emit(TextDelta(text))


def _usage(sent: object) -> Usage | None:
    if not isinstance(sent, dict):
        return None
    counts = [sent[key] if type(sent.get(key)) is int else None for key in _USAGE_KEYS]
    return Usage(*counts) if any(count is not None for count in counts) else None
