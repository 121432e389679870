"""Reduces events to their keys and types, so that no id, time or prose is kept. No I/O."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

from fake_cursor_agent.interface import TYPE_NAMES, DocumentError, object_at

from ..judge.acp_messages import is_to_client, told_method
from ..judge.attempts import Json, objects_in
from . import uses
from .uses import ACP, RESULT, STREAM, Fact

MOST_FIELDS = 50_000
LONGEST_WORD = 200
DEEPEST = 20
# Their keys are data, or are compared in another way.
OPAQUE = r"(.*\.)?(workspaceResults|args\.args|data|agentCapabilities|subagentType)"
# Any other key is taken to be data, and all such keys are the one field `*`.
NAME = r"[\w-]{1,64}"
ITEM = "[]"
SOMETIMES = "?"


def word(value: Any) -> Any:
    """A value that is kept, such as a kind or an id, unless it is too much for one."""
    if isinstance(value, dict | list) or len(str(value)) > LONGEST_WORD:
        return "*"
    return str(value) if isinstance(value, float) else value  # NaN would differ from itself.


def _name(words: list[Any], separator: str) -> str:
    return separator.join([str(word(each)) for each in words if each])


def _ids(rows: Any, key: str) -> list[str]:
    return sorted({str(word(row[key])) for row in objects_in(rows) if key in row})


def _capabilities(offered: Any, path: str = "") -> Iterator[str]:
    # `subagents` only mirrors what the client asked for.
    for key, value in object_at(offered).items():
        if (value is True or value == {}) and key != "subagents":
            yield path + word(key)
        elif path.count(".") < DEEPEST:
            yield from _capabilities(value, f"{path}{word(key)}.")


class Field:
    """A path is spelled out once, when it is first seen, and not for each value."""

    def __init__(self, numbers: Iterator[int], path: str = "", depth: int = 0) -> None:
        if next(numbers) >= MOST_FIELDS:
            raise DocumentError(f"more than the limit of {MOST_FIELDS:,} different fields")
        self._numbers, self._path, self._depth = numbers, path, depth
        self._is_opaque = depth == DEEPEST or bool(re.fullmatch(OPAQUE, path))
        self._counts: dict[type, int] = defaultdict(int)
        self._keys: dict[str, Field] = {}
        self._item: Field | None = None

    def see(self, value: Any) -> None:
        kind = type(value)
        self._counts[kind] += 1
        if kind is dict and not self._is_opaque:
            for key, item in value.items():
                (self._keys.get(key) or self._for_key(key)).see(item)
        elif kind is list and value and not self._is_opaque:
            self._item = self._item or self._inner(self._path + ITEM)
            for item in value:
                self._item.see(item)

    def _for_key(self, key: str) -> "Field":
        name = key if re.fullmatch(NAME, key) else "*"
        if name not in self._keys:
            self._keys[name] = self._inner(f"{self._path}.{name}".lstrip("."))
        return self._keys[name]

    def _inner(self, path: str) -> "Field":
        return Field(self._numbers, path, self._depth + 1)

    def rows(self) -> Iterator[tuple[str, str]]:
        """The types at each path below, marked where an object that could hold it did not."""
        for field in filter(None, [*self._keys.values(), self._item]):
            names = {TYPE_NAMES[kind].replace("integer", "number") for kind in field._counts}
            is_rare = sum(field._counts.values()) < self._counts.get(dict, 0)
            yield field._path, " or ".join(sorted(names)) + SOMETIMES * is_rare
            yield from field.rows()


class Shapes:
    def __init__(self) -> None:
        self.lists: dict[Fact, list[str]] = {}
        self.values: dict[Fact, Any] = {}
        field_numbers = count()
        self._kinds: dict[Fact, Field] = defaultdict(lambda: Field(field_numbers))
        self._tools: dict[str, str] = {}

    def add(self, kind: Fact, value: Any) -> None:
        self._kinds[kind].see(value)

    def table(self) -> dict[Fact, dict[str, str]]:
        return {kind: dict(sorted(self._kinds[kind].rows())) for kind in sorted(self._kinds)}

    def add_event(self, event: Json) -> None:
        """Kinds are told apart finely, so that all events of one have the same fields."""
        name = _name([event.get("type"), event.get("subtype"), event.get("query_type")], "/")
        if name == "assistant" and "timestamp_ms" in event:
            name += " segment" if "model_call_id" in event else " delta"
        if call := object_at(event, "tool_call"):
            tools = {key: object_at(call[key]) for key in call if key.endswith("ToolCall")}
            event = event | {"tool_call": {key: call[key] for key in call if key not in tools}}
            for tool, body in tools.items():
                result = object_at(body, "result")
                outcome = next((key for key in result if isinstance(result[key], dict)), None)
                self.add(STREAM.fact(f"{word(tool)} {word(outcome or event.get('subtype'))}"), body)
        self.add((RESULT if event.get("type") == "result" else STREAM).fact(name), event)

    def add_message(self, message: Json, answers: str | None = None) -> None:
        """Takes what the agent sent, and passes over what a client did."""
        method, params = str(word(message.get("method"))), object_at(message, "params")
        if method == "session/update":
            self.add(
                ACP.fact(f"update {self._update_name(object_at(params.get('update')))}"), params
            )
        elif is_to_client(method):
            self.add(ACP.fact(f"request {method}"), params)
        elif "error" in message:
            self.add(ACP.fact("error"), message["error"])
        elif "result" in message:
            answers = answers or told_method(message["result"])
            if answers and not is_to_client(answers):
                self.add(uses.method(answers).fact("result"), message["result"])
                self._add_offers(answers, object_at(message["result"]))

    def _update_name(self, update: Json) -> str:
        words = [update.get("sessionUpdate")]
        if call := str(word(update.get("toolCallId", ""))):
            tool = self._tools.setdefault(call, str(word(update.get("kind"))))
            status, output = update.get("status"), object_at(update, "rawOutput")
            # A call that was refused or failed is `completed` too.
            is_failure = "error" in output or not (output or "content" in update)
            words += [tool, "failed" if status == "completed" and is_failure else status]
            words += ["replayed"] * call.startswith("replay-")
        return _name(words, " ")

    def _add_offers(self, method: str, result: Json) -> None:
        if method == "initialize":
            self.values[ACP.fact("protocol version")] = word(result.get("protocolVersion"))
            self.lists[ACP.fact("capability")] = sorted(
                _capabilities(result.get("agentCapabilities"))
            )
            self.lists[uses.method("authenticate").fact("method")] = _ids(
                result.get("authMethods"), "id"
            )
        elif method == "session/new":
            modes = object_at(result, "modes")
            self.lists[ACP.fact("mode")] = _ids(modes.get("availableModes"), "id")
            self.values[ACP.fact("default mode")] = word(modes.get("currentModeId"))
            if ids := model_ids(result):
                form = "bare id" if are_bare(ids) else "bracketed id"
                self.lists[uses.ACP_MODELS.fact(form)] = ids


def model_ids(session: object) -> list[str]:
    return _ids(object_at(session, "models").get("availableModels"), "modelId")


def are_bare(ids: list[str]) -> bool:
    return not any("[" in model for model in ids)
