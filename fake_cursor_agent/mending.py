"""Holds parsed data to a JSON Schema in one pass, and mends what has only one meaning. No I/O.

That is letter case, and a number with or without quotes where the other is due. A validator could
only report these, to be run again after each repair.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from .tree import Place, Tree, unquoted

Schema = dict[str, Any]

TYPES = {
    "string": (str, "text"),
    "array": (list, "a list"),
    "object": (dict, "a mapping"),
    "boolean": (bool, "true or false"),
    "integer": (int, "a whole number"),
    "number": (float, "a number"),
    "null": (type(None), "nothing"),
}
BOUNDS = {
    "minimum": (operator.ge, "at least"),
    "exclusiveMinimum": (operator.gt, "more than"),
    "maximum": (operator.le, "at most"),
}
# The part of JSON Schema that is applied. A test fails if a schema uses more.
KEYWORDS = {
    *BOUNDS,
    *("$ref", "type", "enum", "const", "pattern", "items", "minItems", "if", "then", "else"),
    *("properties", "additionalProperties", "propertyNames", "required", "dependentSchemas"),
    *("minProperties", "maxProperties"),
}


class Mismatch(Exception):
    """Its arguments are the place and the cause."""


@dataclass
class Mender:
    tree: Tree
    # Gives the schema that a `$ref` names.
    resolve: Callable[[str], Schema]

    def mended(self, value: Any, schema: Schema, place: Place = ()) -> Any:
        """`value` itself is left as it was."""
        if "$ref" in schema:
            value = self.mended(value, self.resolve(schema["$ref"]), place)
        if "type" in schema:
            value = self._typed(value, schema["type"], place)
        if "enum" in schema:
            value = _chosen(value, schema["enum"], place)
        if "const" in schema:
            value = self._typed(value, "integer", place)
            if value != schema["const"]:
                raise Mismatch(place, f"{schema['const']} was expected")
        if isinstance(value, dict):
            value = self._mapping(value, schema, place)
        elif isinstance(value, list):
            value = self._list(value, schema, place)
        else:
            _check_scalar(value, schema, place)
        if "if" in schema:
            branch = "then" if self._fits(value, schema["if"], place) else "else"
            value = self.mended(value, schema[branch], place) if branch in schema else value
        return value

    def _fits(self, value: Any, schema: Schema, place: Place) -> bool:
        try:
            self.mended(value, schema, place)
        except Mismatch:
            return False
        return True

    def _typed(self, value: Any, wanted: str | list[str], place: Place) -> Any:
        names = [wanted] if isinstance(wanted, str) else wanted
        if (found := _type_name(value)) in names or (found == "integer" and "number" in names):
            return value
        if found == "number" and "integer" in names and value.is_integer():
            return int(value)
        takes_number = found == "string" and ("integer" in names or "number" in names)
        if takes_number and type(number := unquoted(value).data) in (int, float):
            return self._typed(number, wanted, place)
        is_spelled = isinstance(value, (int, float)) and "string" in names
        if is_spelled and (spelling := self.tree.nearest(place).spelling):
            return spelling
        expected = " or ".join(TYPES[name][1] for name in names)
        is_placeholder = found == "object" and list(value.values()) == [None]
        hint = "; quote text that starts with '{'" if is_placeholder else ""
        raise Mismatch(place, f"expected {expected}, found {_shown(value)}{hint}")

    def _list(self, items: list[Any], schema: Schema, place: Place) -> list[Any]:
        if len(items) < schema.get("minItems", 0):
            raise Mismatch(place, "this cannot be empty")
        if "items" not in schema:
            return items
        return [self.mended(item, schema["items"], (*place, n)) for n, item in enumerate(items)]

    def _mapping(self, mapping: dict[str, Any], schema: Schema, place: Place) -> dict[str, Any]:
        known, others = schema.get("properties", {}), schema.get("additionalProperties", {})
        # A misspelt key also shows as a missing one, and the misspelling is the better news.
        if others is False and not mapping.keys() <= known.keys():
            for word in mapping.keys() & schema.get("then", {}).get("enum", ()):
                raise Mismatch((*place, word), f'write "{word}" on its own, with no value')
            mapping = _with_proper_keys(mapping, known, place)
        for key in schema.get("required", ()):
            if key not in mapping:
                raise Mismatch(place, f"the key '{key}' is missing")
        if len(mapping) < schema.get("minProperties", 0):
            raise Mismatch(place, "this cannot be empty")
        if len(mapping) > schema.get("maxProperties", len(mapping)):
            raise Mismatch(
                place, f"found {' and '.join(mapping)} together; give each its own item in the list"
            )
        mended = {}
        for key, item in mapping.items():
            if "propertyNames" in schema:
                self.mended(key, schema["propertyNames"], (*place, key))
            inner = known.get(key, others)
            mended[key] = self.mended(item, inner, (*place, key)) if inner else item
        for key, dependent in schema.get("dependentSchemas", {}).items():
            mended = self.mended(mended, dependent, place) if key in mended else mended
        return mended


def _type_name(value: Any) -> str | None:
    for name, (kind, _) in TYPES.items():
        if isinstance(value, kind):
            return name
    return None


def _check_scalar(value: Any, schema: Schema, place: Place) -> None:
    if isinstance(value, str):
        if "pattern" in schema and not re.search(schema["pattern"], value):
            raise Mismatch(place, f"{_shown(value)} is not {schema['title']}")
    elif type(value) in (int, float):
        for keyword, (holds, words) in BOUNDS.items():
            if keyword in schema and not holds(value, schema[keyword]):
                raise Mismatch(place, f"expected {words} {schema[keyword]}, found {_shown(value)}")


def _with_proper_keys(mapping: dict[str, Any], known: Schema, place: Place) -> dict[str, Any]:
    renamed = {}
    for key, item in mapping.items():
        proper = key if key in known else _in_proper_case(key, known)
        if proper is None:
            raise Mismatch((*place, key), f"unknown key; {_choices(key, known)}")
        if proper != key and (proper in mapping or proper in renamed):
            raise Mismatch((*place, key), f"unknown key; '{proper}' is already given")
        renamed[proper] = item
    return renamed


def _chosen(value: Any, choices: list[str], place: Place) -> str:
    if (choice := _in_proper_case(value, choices)) is None:
        raise Mismatch(place, f"unknown value {_shown(value)}; {_choices(value, choices)}")
    return choice


def _in_proper_case(given: Any, known: Collection[str]) -> str | None:
    lower = given.lower() if isinstance(given, str) else None
    return next((word for word in known if word.lower() == lower), None)


def _shown(value: Any) -> str:
    if (name := _type_name(value)) in ("array", "object", "null"):
        return TYPES[name][1]
    return f"{value!r:.80}"


def _choices(given: Any, known: Collection[str]) -> str:
    close = get_close_matches(f"{given!s:.80}".lower(), known, 1)
    return f"did you mean '{close[0]}'?" if close else f"use one of: {', '.join(known)}"
