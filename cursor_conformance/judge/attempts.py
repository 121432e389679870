"""One prompt that reached the CLI, as a host could read it from the wire. No I/O."""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from fake_cursor_agent.interface import Call, is_whole_segment

from ..limits import PastLimit, parse_json

Json = dict[str, Any]

ADVICE = "Upgrade your plan|Please sign in|Add a payment method|Check your settings"
# What only the account's owner can mend, such as a usage limit.
ACCOUNT_REFUSAL = rf"ActionRequiredError[^\n\"]*|(?:{ADVICE}) to continue"
SERVICE_ERROR = rf"\n\n(Error: \w+: .+|({ADVICE}) to continue)|Error: \w+: \[.+"

# The steps that change something, and so must not be taken twice.
WORK = ("write", "delete", "shell", "mcp", "fs_write")


def at(value: Any, *keys: str) -> Any:
    """What a peer sent under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects_in(value: object) -> list[Json]:
    """Whatever a peer sent where a list of objects belongs."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def service_error(messages: list[Json]) -> str | None:
    """Over ACP a failure is the last chunk of the reply, whole; ordinary chunks are word-sized."""
    for message in reversed(messages):
        if (text := _chunk(message)) is not None:
            return text.strip() if re.fullmatch(SERVICE_ERROR, text, re.DOTALL) else None
    return None


def _chunk(message: Json, kind: str = "agent_message_chunk") -> str | None:
    match message.get("params"):
        case {"update": {"sessionUpdate": its, "content": {"text": text}}} if its == kind:
            return str(text)
    return None


def text_in(content: Any) -> str:
    """Of a content block, or a list of them."""
    if isinstance(content, list):
        return "".join(map(text_in, content))
    text = content if isinstance(content, str) else at(content, "text")
    return text if isinstance(text, str) else ""


def json_objects(text: str, *, strict: bool = False) -> list[Json]:
    """Other lines are left out. So is one that is nested too deeply, unless `strict`."""
    objects = []
    for line in text.split("\n"):
        try:
            if (line := line.removeprefix("\ufeff")).lstrip().startswith("{"):
                objects.append(parse_json(line))
        except ValueError:
            continue
        except PastLimit:
            if strict:
                raise
    return objects


@dataclass
class Attempt:
    """`call` has the records from this attempt's turn up to the next."""

    call: Call
    turn: Json

    @property
    def faults(self) -> list[str]:
        return [record["step"] for record in self.call.of_type("fault")]

    @property
    def work(self) -> list[str]:
        """The steps that it took, of those that change something."""
        done = [r["step"] for r in self.call.of_type("tool") if r["outcome"] == "ok"]
        return [step for step in done if step in WORK]

    @property
    def has_deltas(self) -> bool:
        return "--stream-partial-output" in self.call.argv

    @cached_property
    def thinking(self) -> str:
        return "".join(str(e.get("text", "")) for e in self.events if e.get("type") == "thinking")

    @cached_property
    def events(self) -> list[Json]:
        return json_objects(self.call.stdout, strict=True) if self.turn["format"] != "text" else []

    @cached_property
    def result(self) -> Json | None:
        return next((event for event in self.events if event.get("type") == "result"), None)

    @cached_property
    def failed_as_text(self) -> bool:
        return False

    @property
    def succeeded(self) -> bool:
        if self.turn["format"] == "text":  # This format has no result event.
            code = self.call.exit_code
            is_out = code is None or "finish" in self.faults
            return code == 0 or (is_out and self.call.stdout.endswith("\n"))
        return self.result is not None and not self.result.get("is_error")

    @cached_property
    def segments(self) -> list[str]:
        """The reply, in the parts that tool calls separate."""
        if self.turn["format"] == "text":
            pairs = pairwise(self.call.records)  # A line of noise is not the reply.
            written = [r for before, r in pairs if before.get("step") != "raw"]
            return [Call(written).stdout]
        if self.turn["format"] == "json":
            return [str((self.result or {}).get("result", ""))]
        segments: list[str] = []
        deltas: list[str] = []
        for event, following in pairwise([*self.events, {}]):
            if event.get("type") != "assistant":
                continue
            text = text_in(at(event, "message", "content"))
            so_far = partial("".join, deltas)
            if is_whole_segment(event, text, so_far, following.get("type"), self.has_deltas):
                segments.append(text)
                deltas.clear()
            else:
                deltas.append(text)
        return segments


class AcpAttempt(Attempt):
    def _is_response(self, message: Json) -> bool:
        return "method" not in message and message.get("id") == self.turn["request"]

    @cached_property
    def result(self) -> Json | None:
        result = next((m.get("result") for m in self.events if self._is_response(m)), None)
        return result if isinstance(result, dict) else None

    @cached_property
    def thinking(self) -> str:
        return "".join(_chunk(message, "agent_thought_chunk") or "" for message in self.events)

    @cached_property
    def failed_as_text(self) -> bool:
        return service_error(self.events) is not None

    @property
    def succeeded(self) -> bool:
        return (self.result or {}).get("stopReason") == "end_turn" and not self.failed_as_text

    @cached_property
    def segments(self) -> list[str]:
        segments: list[list[str]] = [[]]
        for message in self.events:
            if self._is_response(message):
                break
            match message.get("params"):
                case {"update": {"sessionUpdate": "tool_call"}}:
                    segments.append([])
                case _ if (text := _chunk(message)) is not None:
                    segments[-1].append(text)
        return ["".join(chunks) for chunks in segments if chunks]


def attempts_in(call: Call) -> list[Attempt]:
    records = call.records
    starts = [index for index, record in enumerate(records) if record["type"] == "turn"]
    return [
        (AcpAttempt if records[start]["format"] == "acp" else Attempt)(
            Call([records[0], *records[start:end]]), records[start]
        )
        for start, end in pairwise([*starts, len(records)])
    ]
