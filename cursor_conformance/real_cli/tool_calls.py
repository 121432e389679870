"""Reads the tool calls that the CLI reports, and holds them against the guard's ledger."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .guard import CHAT_EVENT, HARMLESS, KINDS, plain

ACP_NAMES = {"shell": "execute", "grep": "search"}
LEDGER_KINDS = KINDS | {"search": "read", "move": "write", "execute": "shell"}
# A call that ran may still show no success, as a command that exits with an error does.
OPEN, SUCCEEDED, RAN, REFUSED, FAILED = "open", "succeeded", "ran", "refused", "failed"


class ToolCall(NamedTuple):
    name: str
    # As ACP names it, where it has a name for it.
    kind: str
    outcome: str
    # Its print-mode events, or its ACP updates.
    events: Sequence[dict[str, Any]] = ()


class Wire:
    """Finds the calls in what the CLI writes, on either transport."""

    def __init__(self) -> None:
        self.calls: dict[str, ToolCall] = {}

    def completed(self, message: Any) -> ToolCall | None:
        """Takes the next message, and gives the call that it ends."""
        match message:
            case {"tool_call": dict()}:
                call_id, event, read = str(message.get("call_id")), message, _in_print
            case {"params": {"update": {"toolCallId": named} as event}}:
                call_id, read = str(named), _over_acp
            case _:
                return None
        before = self.calls.get(call_id, ToolCall("", "", OPEN))
        call = read([*before.events, event])
        self.calls[call_id] = (
            call._replace(outcome=before.outcome) if call.outcome == OPEN else call
        )
        # After a lost connection a call may be reported again.
        is_repeat = event in before.events if call_id == "None" else call[:3] == before[:3]
        return None if is_repeat or call.outcome == OPEN else call


def calls_in(messages: Iterable[object]) -> list[ToolCall]:
    wire = Wire()
    for message in messages:
        wire.completed(message)
    return list(wire.calls.values())


def _in_print(events: list[dict[str, Any]]) -> ToolCall:
    tools = (key for key, body in events[-1]["tool_call"].items() if isinstance(body, dict))
    key = next(tools, "unnamed")
    name, result = key.removesuffix("ToolCall"), events[-1]["tool_call"].get(key, {}).get("result")
    keys = list(result) if isinstance(result, dict) else []
    if events[-1].get("subtype") != "completed":
        outcome = OPEN
    elif any(key.lower().endswith(("rejected", "denied")) for key in keys):
        outcome = REFUSED
    else:
        outcome = FAILED if "error" in keys else SUCCEEDED if "success" in keys else RAN
    return ToolCall(name, ACP_NAMES.get(name, name), outcome, events)


def _over_acp(events: list[dict[str, Any]]) -> ToolCall:
    first, last = events[0], events[-1]
    output = found if isinstance(found := last.get("rawOutput"), dict) else {}
    if last.get("status") not in ("completed", "failed"):
        outcome = OPEN
    elif "error" in output or last["status"] == "failed":
        outcome = FAILED
    elif "rejected" in output or not (found or last.get("content")):  # It is `completed` too.
        outcome = REFUSED
    else:
        outcome = SUCCEEDED if last.get("content") or output.get("exitCode") == 0 else RAN
    return ToolCall(str(first.get("title")), str(first.get("kind")), outcome, events)


class Ledger:
    """The hook's notes. Each vouches for one call of its kind, since their ids are undocumented."""

    def __init__(self, path: os.PathLike[str]) -> None:
        self.path = path
        self._claimed: Counter[str] = Counter()
        open(path, "a").close()

    def _lines(self) -> list[str]:
        with open(self.path) as file:
            return file.read().split("\n")[:-1]

    def kinds(self) -> list[str]:
        """Of each call that the hook was asked about, in order."""
        return [line.split()[0] for line in self._lines() if line != CHAT_EVENT]

    def chats(self) -> int:
        return self._lines().count(CHAT_EVENT)

    def complaint(self, call: ToolCall) -> str | None:
        if plain(call.name.partition(":")[0]) in HARMLESS:
            return None
        unclaimed = Counter(self._lines()) - self._claimed
        own = LEDGER_KINDS.get(plain(call.kind), "other")
        # A tool that the wire has renamed may be of any kind.
        kinds = ("other", "read", "write", "shell") if own == "other" else (own,)
        verdicts = ("allowed",) if call.outcome in (SUCCEEDED, RAN) else ("denied", "allowed")
        for note in (f"{kind} {verdict}" for kind in kinds for verdict in verdicts):
            if note in unclaimed:
                self._claimed[note] += 1
                return None
        if any(f"{kind} denied" in unclaimed for kind in kinds):
            return f"the CLI ran a call that the guard had denied ({call.name})"
        # Bad arguments, and a web search, can be turned down before any hook is asked.
        if call.outcome == FAILED or (call.outcome, own) == (REFUSED, "other"):
            return None
        return f"the CLI completed a call that the guard did not see ({call.name})"
