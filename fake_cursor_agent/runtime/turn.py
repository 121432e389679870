"""Performs a scripted turn: the script says what the model wants, and the CLI's rules apply."""

from __future__ import annotations

import json
import re

from . import TYPE_CHECKING, Cancelled, Json, Stop, Unsupported
from .cli import TURNS_TAKEN, Cli
from .images import look_at, named_images
from .session import Session

if TYPE_CHECKING:
    from typing import Any

    from .acp.wire import AcpWire
    from .print_mode.wire import PrintWire
    from .tools import ToolCall

    # How a transport shows a turn to the host. The two have the same methods.
    Wire = PrintWire | AcpWire


FIXED_TURN = {"steps": [["say", "Hello from the fake Cursor CLI."]]}
# As a turn's first step, these come in place of its opening events.
OPENERS = ("replay", "refuse", "mute")
DOES_NOT_KNOW = "I do not know."


def pick_turn(cli: Cli, prompt: str) -> Json:
    """A turn with `when` serves every prompt that has its text; the others serve one each."""
    if "improvise" in cli.script:
        return _improvised(cli.script["improvise"], prompt)
    if "turns" not in cli.script:
        return FIXED_TURN
    turns: list[Json] = cli.script["turns"]
    for index, turn in enumerate(turns):
        if "when" in turn and turn["when"] in prompt:
            return _next_attempt(cli, turn, index) if turn.get("retries") else turn
    in_order = [turn for turn in turns if "when" not in turn]
    number = cli.count(TURNS_TAKEN)
    if number > len(in_order):
        raise Unsupported(f"the script has no turn left for this prompt: {prompt[:200]!r}")
    return in_order[number - 1]


def _next_attempt(cli: Cli, turn: Json, index: int) -> Json:
    attempts = [turn["steps"], *(retry["steps"] for retry in turn["retries"])]
    number = min(cli.count(f"{TURNS_TAKEN}-{index}"), len(attempts))
    return turn | {"steps": attempts[number - 1]}


def _improvised(command: list[str], prompt: str) -> Json:
    import subprocess

    steps = json.loads(subprocess.check_output(command, input=prompt, encoding="utf-8"))
    return {"steps": [pair for step in steps for pair in step.items()]}


def pieces(text: str | list[str]) -> list[str]:
    """Splits as a model streams: before each word, unless the script has split it."""
    return text if isinstance(text, list) else re.findall(r"\s*\S+|\s+", text)


class Turn:
    def __init__(
        self, session: Session, wire: Wire, prompt: str, scripted: Json, images: list[str]
    ) -> None:
        self.session = session
        self.cli = session.cli
        self.wire = wire
        self.calls: list[ToolCall] = []
        self.open_calls: dict[str, ToolCall] = {}  # By the names that their steps gave them.
        self.is_finished = False
        self.lacks_result = False
        self.faults: Json = {}  # The values of the steps that take effect later.
        self._scripted = scripted
        self._written = {"say": 0, "think": 0}
        # A chat keeps the rules that it began with.
        self._seen = [] if session.chat.turns else list(session.rule_files.always)
        self._seen += [prompt, *images]
        for path in named_images(prompt, session.workspace):
            if session.permissions.may_read(path):
                self._seen.append(look_at(path))

    def perform(self) -> None:
        try:
            for name, value in self._scripted["steps"]:
                self.wire.check_cancelled()
                self._step(name, value)
            self.wire.check_cancelled()
            self.finish()
        except Cancelled:
            self.wire.answer("cancelled")

    def see(self, *texts: str) -> None:
        self._seen += texts

    def finish(self) -> None:
        if self.is_finished:
            return
        if self.lacks_result:
            self.wire.flush()
            raise Stop
        self.is_finished = True
        if self.open_calls:
            self.cli.log.write("fault", step="leave_open")
        usage = {
            "input": _tokens(sum(map(len, self._seen))),
            "output": _tokens(sum(self._written.values())),
            "cache_read": _tokens(sum(map(len, self.session.chat.memory()))),
            "cache_write": 0,
            "reasoning": _tokens(self._written["think"]),
        }
        self.remember()
        self.wire.finish(usage | self._scripted.get("usage", {}), self.faults.get("result", {}))

    def remember(self) -> None:
        self.session.chat.add({"seen": self._seen, "replay": self.wire.replay})

    def say(self, parts: str | list[str]) -> None:
        text = "".join(parts)
        self._written["say"] += len(text)
        self._seen.append(text)
        self.cli.log.notice(text)
        self.wire.say(parts)

    def _step(self, name: str, value: Any) -> None:
        if name == "think":
            self._written[name] += len(thought := "".join(value))
            self.cli.log.notice(thought)
            self.wire.think(value)
        elif name in ("say", "recall"):
            self.say(value if name == "say" else self._recall(value))
        else:
            # A turn that only talks is quicker without these.
            from .faults import FAULTS
            from .tool_use import take_step

            FAULTS.get(name, take_step)(self, name, value)

    def _recall(self, pattern: str) -> str:
        for text in (*self.session.chat.memory(), *self._seen):
            if match := re.search(pattern, text):
                return match[0]
        return DOES_NOT_KNOW


def _tokens(characters: int) -> int:
    return (characters + 3) // 4
