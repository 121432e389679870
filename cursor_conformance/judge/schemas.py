"""Holds a value to one definition in a pinned schema file, and says every way it differs."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from fake_cursor_agent.interface import FIXTURES, TYPE_NAMES, violations

EVENTS = "print-events"


class NoSchema(Exception):
    """The CLI may add kinds of message, so this is news and not a fault."""


@cache
def _path(file: str) -> Path:
    return FIXTURES / "schemas" / f"{file}.schema.json"


@cache
def definitions(file: str) -> dict[str, Any]:
    return dict(json.loads(_path(file).read_bytes())["$defs"])


def problems(file: str, definition: str, value: object, label: str) -> tuple[str, ...]:
    if definition not in definitions(file):
        raise NoSchema(label)
    missing, found = [], []
    for error in violations(value, _path(file), f"/$defs/{definition.replace('/', '~1')}"):
        steps, facts = list(map(str, error.instance_path)), error.kind.as_dict()
        path = ".".join(steps) or "it"
        if error.kind.name == "required":
            missing.append(".".join([*steps, str(facts["property"])]))
        elif isinstance(wanted := facts.get("types"), list):
            kind = TYPE_NAMES[type(error.instance)]
            found.append(f"{path} should be {' or '.join(map(str, wanted))}, but is {kind}")
        elif error.kind.name == "not":  # Its one use is to ask for a key that names a tool.
            found.append(f"{path} names no tool")
        else:
            found.append(f"{path}: {error.message:.200}")
    if missing:
        found.insert(0, f"missing {', '.join(dict.fromkeys(missing))}")
    return tuple(dict.fromkeys(f"{label}: {problem}" for problem in found))


def event_problems(event: object) -> tuple[str, ...]:
    if not isinstance(event, dict) or not isinstance(event.get("type"), str):
        return ("not an event: there is no 'type' that is a string",)
    kind, subtype = event["type"], event.get("subtype")
    if kind not in _kinds_with_subtypes():
        return problems(EVENTS, f"event.{kind}", event, kind)
    if not isinstance(subtype, str):
        return (f"{kind}: there is no 'subtype' that is a string",)
    return problems(EVENTS, f"event.{kind}.{subtype}", event, f"{kind}/{subtype}")


@cache
def _kinds_with_subtypes() -> set[str]:
    names = [name.split(".") for name in definitions(EVENTS)]
    return {name[1] for name in names if name[0] == "event" and len(name) > 2}
