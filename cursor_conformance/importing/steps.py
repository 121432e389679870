"""The steps that play what the CLI wrote in one turn, up to its ending. No I/O."""

import json
from dataclasses import dataclass
from typing import Any

from fake_cursor_agent.interface import RecordedCall, is_whole_segment, pieces

from ..inputs.recordings import Json
from ..judge.attempts import at, text_in
from ..limits import is_too_large
from .turns import LoggedTurn, Step

# A text that is split into more words than this would make the replay far longer than the log.
MOST_WORDS = 2000
# A kept event that is deeper or larger is written as text, to stay within the loader's limits.
DEEPEST, MOST_VALUES = 40, 2000
CHUNKS = {"agent_message_chunk": "say", "agent_thought_chunk": "think"}


@dataclass
class Text:
    """A `say` or a `think`."""

    name: str
    deltas: list[str]
    # Whether the log shows how it was streamed.
    is_streamed: bool = True
    passage: int | None = None

    def step(self) -> Step:
        text = "".join(self.deltas)
        words = pieces(text)
        is_exact = self.name == "say" and self.is_streamed and words != self.deltas
        if is_exact or (len(words) > MOST_WORDS and words != self.deltas):
            return Step(self.name, {"pieces": self.deltas}, self.passage)
        return Step(self.name, text, self.passage)


class Steps:
    def __init__(self, turn: LoggedTurn, calls: list[RecordedCall]) -> None:
        """`calls` are those that an ordinary step plays. The events of any other are kept."""
        self.segments: list[str] = []
        self._steps: list[Step | Text] = []
        self._owners = {position: call for call in calls for position in call.positions}
        self._names: dict[int, str] = {}
        # The steps of the segment that is being streamed.
        self._saying: list[Text] = []
        self._would_run_on = self._has_deltas = False
        self._passage = 0
        messages, position = [*turn.messages, {}], 0
        for item in turn.items:
            if isinstance(item, Step):
                self._other_output(item)
                continue
            if position in self._owners:
                self._tool_message(self._owners[position], position)
            elif item is turn.ending:
                self._end_segment()
                self._steps.append(Step("finish", None))
            elif "method" in item:
                self._acp_message(item)
            else:
                self._event(item, messages[position + 1].get("type"))
            position += 1
        self._end_segment()

    def all(self) -> list[Step]:
        return [each.step() if isinstance(each, Text) else each for each in self._steps]

    def _other_output(self, step: Step) -> None:
        last = self._steps[-1] if self._steps else None
        if step.name == "say":
            self._whole_segment(step.value)
        elif step.name == "stderr" and isinstance(last, Step) and last.name == "stderr":
            last.value.append(step.value)
        else:
            self._steps.append(Step("stderr", [step.value]) if step.name == "stderr" else step)

    def _tool_message(self, call: RecordedCall, position: int) -> None:
        assert call.step
        if position == call.start:
            [(name, args)] = call.step.items()
            last = call.end or position
            is_alone = call.positions.index(last) == last - position
            if call.end is None or call.repeats or not is_alone:
                self._names[position] = f"call-{len(self._names) + 1}"
                args = args | {"leave_open": self._names[position]}
            self._end_segment()
            self._would_run_on = False
            self._steps.append(Step(name, args))
        elif position == call.end and call.start in self._names:
            self._steps.append(Step("complete", self._names[call.start]))
        elif position in call.repeats and position < (call.end or position + 1):
            self._steps.append(Step("repeat_start", self._names[call.start]))

    def _acp_message(self, message: Json) -> None:
        update = at(message, "params", "update")
        kind, text = at(update, "sessionUpdate"), at(update, "content", "text")
        if str(kind) in CHUNKS and isinstance(text, str):
            self._stream(CHUNKS[kind], text)
            return
        if kind == "tool_call":
            self._end_segment()
            self._would_run_on = False
        request: Json = {k: message[k] for k in ("id", "method", "params") if k in message}
        self._keep(update if kind else request, message)

    def _event(self, event: Json, following: object) -> None:
        kind, subtype = event.get("type"), event.get("subtype")
        if kind == "assistant" and _is_only_text(at(event, "message", "content")):
            text = text_in(event["message"]["content"])
            if is_whole_segment(event, text, self._deltas, following, self._has_deltas):
                self._whole_segment(text)
            else:
                self._has_deltas = True
                self._stream("say", text)
        elif (kind, subtype) == ("thinking", "delta"):
            self._stream("think", text_in(event))
        elif kind != "user" and (kind, subtype) not in (
            ("system", "init"),
            ("thinking", "completed"),
        ):
            if kind in ("tool_call", "interaction_query", "retry", "connection"):
                self._end_segment()
                self._would_run_on = False
            self._keep(event, {key: event[key] for key in event if key != "session_id"})

    def _deltas(self) -> str:
        return "".join(delta for each in self._saying for delta in each.deltas)

    def _stream(self, name: str, text: str, *, is_streamed: bool = True) -> None:
        if not text:
            return
        if name == "say" and self._would_run_on:
            self._would_run_on = False
            self._steps.append(Step("end_segment", None))
        last = self._steps[-1] if self._steps else None
        if isinstance(last, Text) and last.name == name:
            last.deltas.append(text)
        else:
            self._steps.append(new := Text(name, [text], is_streamed, self._passage))
            self._saying += [new] if name == "say" else []

    def _whole_segment(self, text: str) -> None:
        if not self._saying:
            self._stream("say", text, is_streamed=False)
        elif text != (streamed := self._deltas()):
            first, *others = self._saying
            if text.endswith(streamed):  # The log begins in the middle of it.
                first.deltas.insert(0, text.removesuffix(streamed))
            else:
                first.deltas, first.is_streamed = [text], False
                for each in others:
                    each.deltas.clear()
        self._end_segment()

    def _end_segment(self) -> None:
        self._passage += 1
        if self._saying:
            self.segments.append(self._deltas())
            self._saying, self._would_run_on = [], True

    def _keep(self, event: Json, line: Json) -> None:
        if is_too_large(event, DEEPEST, MOST_VALUES):
            self._steps.append(Step("event", json.dumps(line, ensure_ascii=False)))
        else:
            self._steps.append(Step("event", event))


def _is_only_text(content: Any) -> bool:
    return isinstance(content, str) or (
        isinstance(content, list) and all(at(block, "text") is not None for block in content)
    )
