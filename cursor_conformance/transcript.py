"""What passed between the harness, a host and the CLI in one scenario. No I/O."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fake_cursor_agent.calls import Call

Json = dict[str, Any]


@dataclass
class Attempt:
    """One run of the CLI that got as far as a turn, as a host could read it from the wire."""

    call: Call
    turn: Json

    @property
    def has_fault(self) -> bool:
        return bool(self.call.of_type("fault") or self.call.of_type("signal"))

    @cached_property
    def events(self) -> list[Json]:
        events = []
        for line in self.call.stdout.split("\n") if self.turn["format"] != "text" else ():
            with suppress(ValueError):
                events.append(json.loads(line))
        return [event for event in events if isinstance(event, dict)]

    @property
    def result(self) -> Json | None:
        return next((event for event in self.events if event.get("type") == "result"), None)

    @property
    def succeeded(self) -> bool:
        if self.turn["format"] == "text":  # This format has no result event.
            return self.call.exit_code == 0 or (
                self.call.exit_code is None and bool(self.call.stdout)
            )
        return self.result is not None and not self.result.get("is_error")

    @property
    def segments(self) -> list[str]:
        """The reply, in the parts that tool calls separate."""
        if self.turn["format"] == "text":
            return [self.call.stdout]
        if self.turn["format"] == "json":
            return [str((self.result or {}).get("result", ""))]
        return [
            "".join(block.get("text", "") for block in event.get("message", {}).get("content", []))
            for event in self.events
            if event.get("type") == "assistant"
            and ("model_call_id" in event or "timestamp_ms" not in event)
        ]


@dataclass
class Exchange:
    """One turn of a scenario."""

    request: Json
    # What the host sent back, ending in `done` unless it hung.
    messages: list[Json] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)

    @property
    def answer(self) -> Json | None:
        return next(iter(self.sent("done")), None)

    @property
    def ok(self) -> bool:
        return bool(self.answer and self.answer["ok"])

    @property
    def text(self) -> str:
        return str((self.answer or {}).get("text") or "")

    @property
    def error(self) -> str:
        return str((self.answer or {}).get("error") or "")

    def sent(self, kind: str) -> list[Json]:
        return [message for message in self.messages if message["type"] == kind]

    @cached_property
    def attempts(self) -> list[Attempt]:
        return [Attempt(call, call.turn) for call in self.calls if call.turn]

    @property
    def success(self) -> Attempt | None:
        """The last attempt that succeeded."""
        return next((attempt for attempt in reversed(self.attempts) if attempt.succeeded), None)


@dataclass
class Transcript:
    features: frozenset[str]
    files_before: dict[str, str]
    exchanges: list[Exchange] = field(default_factory=list)
    files_after: dict[str, str] = field(default_factory=dict)
    # The record type (`start` or `child`) of each CLI process that outlived the host.
    survivors: list[str] = field(default_factory=list)
    # Everything, in order of time: the call log's records, and `to-host` and `from-host` ones.
    records: list[Json] = field(default_factory=list)
