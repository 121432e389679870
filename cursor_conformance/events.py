"""Holds events to the pinned schemas. No I/O beyond reading those."""

from functools import cache, lru_cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from fake_cursor_agent.documents import read_schema

JSON_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}


class UnknownEvent(Exception):
    """The CLI may add kinds of event, so this is news and not a fault."""


def event_problems(event: object) -> tuple[str, ...]:
    if not isinstance(event, dict) or not isinstance(event.get("type"), str):
        return ("not an event: there is no 'type' that is a string",)
    kind, subtype = event["type"], event.get("subtype")
    kinds = _kinds()
    if kind not in kinds:
        raise UnknownEvent(kind)
    if "" in kinds[kind]:
        return _problems(kind, _shape(event))
    if not isinstance(subtype, str):
        return (f"{kind}: there is no 'subtype' that is a string",)
    if subtype not in kinds[kind]:
        raise UnknownEvent(f"{kind}/{subtype}")
    return _problems(f"{kind}/{subtype}", _shape(event))


@cache
def _kinds() -> dict[str, set[str]]:
    kinds: dict[str, set[str]] = {}
    for name in read_schema("print-events")["$defs"]:
        if name.startswith("event."):
            kind, _, subtype = name.removeprefix("event.").partition(".")
            kinds.setdefault(kind, set()).add(subtype)
    return kinds


def _shape(value: Any) -> Any:
    """Keys and types alone. The schemas ask for no more, so each shape is validated only once."""
    kind = type(value)
    if kind is dict:
        return kind, tuple([(key, _shape(item)) for key, item in value.items()])
    if kind is list:
        return kind, tuple(map(_shape, value))
    return int if kind is float and value.is_integer() else kind, ()


def _example(shape: Any) -> Any:
    kind, parts = shape
    if kind is dict:
        return {key: _example(part) for key, part in parts}
    if kind is list:
        return [_example(part) for part in parts]
    return 0.5 if kind is float else kind()


@lru_cache(maxsize=4096)
def _problems(name: str, shape: Any) -> tuple[str, ...]:
    definitions = read_schema("print-events")["$defs"]
    schema = {**definitions[f"event.{name.replace('/', '.')}"], "$defs": definitions}
    errors = Draft202012Validator(schema).iter_errors(_example(shape))
    return tuple(dict.fromkeys(f"{name}: {_explain(error)}" for error in errors))


def _explain(error: ValidationError) -> str:
    path = [str(part) for part in error.absolute_path]
    value: Any = error.instance
    wanted: Any = error.validator_value
    if error.validator == "required":
        missing = ", ".join(".".join([*path, key]) for key in wanted if key not in value)
        return f"missing {missing}"
    if error.validator == "type":
        return f"{'.'.join(path)} should be {wanted}, but is {JSON_TYPES[type(value)]}"
    return f"{'.'.join(path)} names no tool"
