"""Holds a value to one definition in a pinned schema file."""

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


class NoSchema(Exception):
    """The CLI may add kinds of message, so this is news and not a fault."""


@cache
def definitions(file: str) -> dict[str, Any]:
    return dict(read_schema(file)["$defs"])


def problems(file: str, definition: str, value: object, label: str) -> tuple[str, ...]:
    if definition not in definitions(file):
        raise NoSchema(label)
    return _problems(file, definition, _shape(value), label)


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
def _problems(file: str, definition: str, shape: Any, label: str) -> tuple[str, ...]:
    schema = {**definitions(file)[definition], "$defs": definitions(file)}
    errors = Draft202012Validator(schema).iter_errors(_example(shape))
    return tuple(dict.fromkeys(f"{label}: {_explain(error)}" for error in errors))


def _explain(error: ValidationError) -> str:
    path = [str(part) for part in error.absolute_path]
    value: Any = error.instance
    wanted: Any = error.validator_value
    if error.validator == "required":
        missing = ", ".join(".".join([*path, key]) for key in wanted if key not in value)
        return f"missing {missing}"
    if error.validator == "type":
        return f"{'.'.join(path) or 'it'} should be {wanted}, but is {JSON_TYPES[type(value)]}"
    return f"{'.'.join(path)} names no tool"
