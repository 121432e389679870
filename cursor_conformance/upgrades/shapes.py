"""Reduces events to their keys and types, so that no id, time or prose is kept. No I/O.

A name reads `USE: WHAT`, where USE is what a host must do to meet it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ..acp_messages import told_method
from ..attempts import Json
from ..schemas import JSON_TYPES

DEEPEST = 20
# Their keys are data, or are compared in another way.
OPAQUE = r"(.*\.)?(workspaceResults|args\.args|data|agentCapabilities|subagentType)"
TO_CLIENT = r"session/request_.*|fs/.*|terminal/.*|cursor/(?!list_available_models).*"
SOMETIMES = "?"


def parent(path: str) -> str:
    return path[:-2] if path.endswith("[]") else path.rpartition(".")[0]


def _fields(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    yield path, JSON_TYPES[type(value)].replace("integer", "number")
    if depth == DEEPEST or re.fullmatch(OPAQUE, path):
        return
    if isinstance(value, dict):
        for key, item in value.items():
            name = key if re.fullmatch(r"[\w-]{1,64}", key) else "*"
            yield from _fields(item, f"{path}.{name}".lstrip("."), depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]", depth + 1)


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _ids(rows: Any, key: str) -> list[str]:
    rows = rows if isinstance(rows, list) else []
    return sorted({str(row[key]) for row in rows if key in _object(row)})


def _capabilities(offered: Any, path: str = "") -> Iterator[str]:
    # `subagents` only mirrors what the client asked for.
    for key, value in _object(offered).items():
        if (value is True or value == {}) and key != "subagents":
            yield path + key
        elif path.count(".") < DEEPEST:
            yield from _capabilities(value, f"{path}{key}.")


class Shapes:
    def __init__(self) -> None:
        self.lists: dict[str, list[str]] = {}
        self.values: Json = {}
        self._seen: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._tools: dict[str, str] = {}

    def add(self, kind: str, value: Any) -> None:
        self._seen[kind].update(_fields(value))

    def table(self) -> dict[str, dict[str, str]]:
        """Each field's types, marked where some of the objects that could hold it did not."""
        table: dict[str, dict[str, str]] = {}
        for kind, seen in sorted(self._seen.items()):
            types = defaultdict(list)
            for path, name in sorted(seen):
                types[path].append(name)
            table[kind] = {}
            for path in filter(None, types):
                count = sum(seen[path, name] for name in types[path])
                is_rare = count < seen[parent(path), "object"]
                table[kind][path] = " or ".join(types[path]) + SOMETIMES * is_rare
        return table

    def add_event(self, event: Json) -> None:
        """Kinds are told apart finely, so that all events of one have the same fields."""
        words = [event.get(key) for key in ("type", "subtype", "query_type")]
        name = "/".join(str(word) for word in words if word)
        if name == "assistant" and "timestamp_ms" in event:
            name += " segment" if "model_call_id" in event else " delta"
        if call := _object(event.get("tool_call")):
            tools = {key: _object(call[key]) for key in call if key.endswith("ToolCall")}
            event = event | {"tool_call": {key: call[key] for key in call if key not in tools}}
            for tool, body in tools.items():
                result = _object(body.get("result"))
                outcome = next((key for key in result if isinstance(result[key], dict)), None)
                self.add(f"stream-json: {tool} {outcome or event.get('subtype')}", body)
        # The `json` format is this one event.
        self.add(f"{'result' if event.get('type') == 'result' else 'stream-json'}: {name}", event)

    def add_message(self, message: Json, answers: str | None = None) -> None:
        """Takes what the agent sent, and passes over what a client did."""
        method, params = str(message.get("method")), _object(message.get("params"))
        if method == "session/update":
            self.add(f"acp: update {self._update_name(_object(params.get('update')))}", params)
        elif re.fullmatch(TO_CLIENT, method):
            self.add(f"acp: request {method}", params)
        elif "error" in message:
            self.add("acp: error", message["error"])
        elif "result" in message:
            answers = answers or told_method(message["result"])
            if answers and not re.fullmatch(TO_CLIENT, answers):
                self.add(f"acp {answers}: result", message["result"])
                self._add_offers(answers, _object(message["result"]))

    def _update_name(self, update: Json) -> str:
        words = [update.get("sessionUpdate")]
        if call := str(update.get("toolCallId", "")):
            tool = self._tools.setdefault(call, str(update.get("kind")))
            status, output = update.get("status"), _object(update.get("rawOutput"))
            # A call that was refused or failed is `completed` too.
            is_failure = "error" in output or not (output or "content" in update)
            words += [tool, "failed" if status == "completed" and is_failure else status]
            words += ["replayed"] * call.startswith("replay-")
        return " ".join(str(word) for word in words if word)

    def _add_offers(self, method: str, result: Json) -> None:
        if method == "initialize":
            self.values["acp: protocol version"] = result.get("protocolVersion")
            self.lists["acp: capability"] = sorted(_capabilities(result.get("agentCapabilities")))
            self.lists["acp authenticate: method"] = _ids(result.get("authMethods"), "id")
        elif method == "session/new":
            modes = _object(result.get("modes"))
            self.lists["acp: mode"] = _ids(modes.get("availableModes"), "id")
            self.values["acp: default mode"] = modes.get("currentModeId")
            if ids := model_ids(result):
                self.lists[f"acp model: {'bare' if are_bare(ids) else 'bracketed'} id"] = ids


def model_ids(session: Json) -> list[str]:
    return _ids(_object(session.get("models")).get("availableModels"), "modelId")


def are_bare(ids: list[str]) -> bool:
    return not any("[" in model for model in ids)
