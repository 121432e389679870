"""Performs a scripted turn: the script says what the model wants, and the CLI's rules apply."""

from __future__ import annotations

import os

from . import TYPE_CHECKING, Json, Unsupported
from .call_ids import call_id
from .cli import TURNS_TAKEN, Cli
from .encoding import now_ms
from .faults import FAULTS
from .images import named_images
from .permissions import ALLOWED, UNLISTED
from .quick import parse_json, re
from .session import Session
from .tools import REJECTED, ToolCall, look_at, run_tool

if TYPE_CHECKING:
    from typing import Any, Protocol

    class Wire(Protocol):
        """How a transport shows a turn to the host."""

        def think(self, text: str) -> None: ...
        def say(self, text: str) -> None: ...
        def flush(self) -> None: ...
        def extra_event(self, event: Json) -> None: ...
        def tool_started(self, call: ToolCall) -> None: ...
        def approves(self, call: ToolCall) -> bool: ...
        def tool_completed(self, call: ToolCall) -> None: ...
        def consult(self, call: ToolCall) -> None: ...
        def request_file(self, args: Json) -> str | None: ...
        def check_cancelled(self, *, is_waiting: bool = False) -> None: ...
        def fail(self, name: str) -> None: ...
        def history(self) -> Json: ...
        def finish(self, usage: Json) -> None: ...


FIXED_TURN = {"steps": [["say", "Hello from the fake Cursor CLI."]]}
DOES_NOT_KNOW = "I do not know."


def pick_turn(cli: Cli, prompt: str) -> Json:
    """A turn with `when` serves every prompt that has its text; the others serve one each."""
    if "improvise" in cli.script:
        return _improvised(cli.script["improvise"], prompt)
    if "turns" not in cli.script:
        return FIXED_TURN
    turns: list[Json] = cli.script["turns"]
    for turn in turns:
        if "when" in turn and turn["when"] in prompt:
            return turn
    in_order = [turn for turn in turns if "when" not in turn]
    number = cli.count(TURNS_TAKEN)
    if number > len(in_order):
        raise Unsupported(f"the script has no turn left for this prompt: {prompt[:200]!r}")
    return in_order[number - 1]


def _improvised(command: list[str], prompt: str) -> Json:
    import subprocess

    steps = parse_json(subprocess.check_output(command, input=prompt, encoding="utf-8"))
    return {"steps": [pair for step in steps for pair in step.items()]}


def pieces(text: str) -> list[str]:
    """Splits as a model streams: before each word."""
    parts, start = [], 0
    for word in text.split():
        end = text.index(word, start) + len(word)
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]] if start < len(text) else parts


class Turn:
    def __init__(
        self, session: Session, wire: Wire, prompt: str, scripted: Json, pictures: list[str]
    ) -> None:
        self.session = session
        self.cli = session.cli
        self.wire = wire
        self.is_finished = False
        self.loses_completion = False
        self._scripted = scripted
        self._calls = 0
        self._found_tools: set[tuple[str, str]] = set()
        self._written = {"say": 0, "think": 0}
        # A chat keeps the rules that it began with.
        self._seen = [] if session.chat.turns else list(session.rule_files.always)
        self._seen += [prompt, *pictures]
        for path in named_images(prompt, session.workspace):
            if session.permissions.decide("read", {"path": path}) == ALLOWED:
                self._seen.append(look_at(path))

    def perform(self) -> None:
        for name, value in self._scripted["steps"]:
            self.wire.check_cancelled()
            self._step(name, value)
        self.wire.check_cancelled()
        self.finish()

    def see(self, text: str) -> None:
        self._seen.append(text)

    def finish(self) -> None:
        if self.is_finished:
            return
        self.is_finished = True
        usage = {
            "input": _tokens(sum(map(len, self._seen))),
            "output": _tokens(sum(self._written.values())),
            "cache_read": _tokens(sum(map(len, self.session.chat.memory()))),
            "cache_write": 0,
            "reasoning": _tokens(self._written["think"]),
        }
        self.session.chat.add({"seen": self._seen, **self.wire.history()})
        self.wire.finish(usage | self._scripted.get("usage", {}))

    def _step(self, name: str, value: Any) -> None:
        if name in FAULTS:
            FAULTS[name](self, value)
        elif name.startswith("fs_"):
            from .file_requests import FILE_STEPS

            FILE_STEPS[name](self, name, value)
        elif name == "think":
            self._written[name] += len(value)
            self.cli.log.notice(value)
            self.wire.think(value)
        elif name in ("say", "recall"):
            text = value if name == "say" else self._recall(value)
            self._written["say"] += len(text)
            self._seen.append(text)
            self.cli.log.notice(text)
            self.wire.say(text)
        elif name == "parallel":
            self._use_tools(value)
        elif name == "mcp":
            if (value["server"], value["tool"]) not in self._found_tools:
                self._step("find_tool", value)
            if self.session.mcp_tool(value):
                self._use_tools([(name, value)])
        else:
            if name == "find_tool":
                self._found_tools.add((value["server"], value["tool"]))
            self._use_tools([(name, value)])

    def _recall(self, pattern: str) -> str:
        for text in (*self.session.chat.memory(), *self._seen):
            if match := re.search(pattern, text):
                return match[0]
        return DOES_NOT_KNOW

    def _use_tools(self, steps: list[tuple[str, Json]]) -> None:
        """Calls that start together end in the opposite order."""
        calls = [self._start(kind, args) for kind, args in steps]
        for call in reversed(calls):
            verdict = self.session.permissions.decide(call.kind, call.args)
            if (objection := self.session.hooks.objection(call.kind, call.args)) is not None:
                verdict, call.text = REJECTED, self.cli.message("hook-blocked", reason=objection)
            elif verdict == UNLISTED:
                verdict = ALLOWED if self.wire.approves(call) else REJECTED
            if verdict != ALLOWED:
                call.outcome = verdict
            elif call.kind in ("question", "plan"):
                self.wire.consult(call)
            else:
                run_tool(self.session, call)
            self._seen += [call.text, *call.details.get("rules", [])]
            self.cli.log.write("tool", step=call.kind, outcome=call.outcome)
            if not self.loses_completion:
                self.wire.tool_completed(call)
            self.loses_completion = False

    def _start(self, kind: str, args: Json) -> ToolCall:
        if "path" in args:
            path = os.path.normpath(os.path.join(self.session.workspace, args["path"]))
            args = args | {"path": path}
        model = self.session.model
        style = self.cli.quirk("auto-call-ids") if model == "auto" else model
        call = ToolCall(kind, args, call_id(style, self._calls))
        call.started_ms = now_ms()
        self._calls += 1
        self.wire.tool_started(call)
        return call


def _tokens(characters: int) -> int:
    return (characters + 3) // 4
