"""Loads a file that a user wrote and holds it to its schema, with errors that name the line."""

import json
import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry

from .data import FIXTURES
from .plain_yaml import Place, Tree, YamlError, parse

LARGEST_FILE = 32 << 20
TYPE_WORDS = {
    "string": "text",
    "array": "a list",
    "object": "a mapping",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "nothing",
}


class DocumentError(Exception):
    """Reads `FILE:LINE: cause`."""


@dataclass
class Document:
    name: str
    tree: Tree

    @property
    def data(self) -> Any:
        return self.tree.data

    def line(self, place: Place) -> int:
        while place and place not in self.tree.lines:
            place = place[:-1]
        return self.tree.lines.get(place, 1)

    def error(self, place: Place, cause: str) -> DocumentError:
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
        where = f"{self.name}:{self.line(place)}" if self.tree.lines else self.name
        return DocumentError(": ".join(filter(None, [where, path.lstrip("."), cause])))

    def check_pattern(self, place: Place, pattern: str) -> None:
        try:
            re.compile(pattern)
        except re.error as error:
            raise self.error(place, f"not a regular expression: {error}") from None


def load(path: Path, schema: str) -> Document:
    name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    try:
        with path.open("rb") as file:
            source = file.read(LARGEST_FILE + 1)
        if len(source) > LARGEST_FILE:
            raise DocumentError(f"{name}: larger than the limit of {LARGEST_FILE >> 20} MiB")
        return validated(Document(name, parse(source)), schema)
    except OSError as error:
        raise DocumentError(f"{name}: {error.strerror}") from None
    except YamlError as error:
        raise DocumentError(f"{name}:{error.line}: {error}") from None


def validated(document: Document, schema: str) -> Document:
    while errors := list(_validator(schema).iter_errors(document.data)):
        # A misspelt key also shows as a missing one, and the misspelling is the better news.
        errors.sort(key=lambda error: error.validator != "additionalProperties")
        renames = [error for error in errors if error.validator == "additionalProperties"]
        # Renaming moves what is below a key, so the deepest go first, and values wait a round.
        batch = sorted(renames, key=lambda error: -len(error.absolute_path)) or errors
        if not sum(_repair(document.tree, error) for error in batch):
            raise document.error(*_explain(errors[0]))
    return document


@cache
def read_schema(name: str) -> Any:
    return json.loads((FIXTURES / "schemas" / f"{name}.schema.json").read_bytes())


@cache
def _validator(name: str) -> Draft202012Validator:
    shared = [(f"{n}.schema.json", read_schema(n)) for n in ("script", "host", "usage-endpoint")]
    registry: Registry[Any] = Registry().with_contents(shared).crawl()
    return Draft202012Validator(read_schema(name), registry=registry)


def _repair(tree: Tree, error: Any) -> bool:
    """Mends what has only one meaning: letter case, and an unquoted number where text is due."""
    place, value = tuple(error.absolute_path), error.instance
    if error.validator == "additionalProperties":
        known = {key.lower(): key for key in error.schema["properties"]}
        for key in list(value):
            proper = known.get(str(key).lower(), key)
            if proper not in value:
                _rename(tree, value, place, key, proper)
                return True
        return False
    if error.validator == "type" and "string" in error.validator_value:
        proper = tree.spellings.pop(place, None)
    elif error.validator == "enum":
        known = {choice.lower(): choice for choice in error.validator_value}
        proper = known.get(str(value).lower()) if isinstance(value, str) else None
    else:
        return False
    if proper is None or not place:
        return False
    parent = tree.data
    for part in place[:-1]:
        parent = parent[part]
    parent[place[-1]] = proper
    return True


def _rename(tree: Tree, mapping: dict[str, Any], place: Place, key: str, proper: str) -> None:
    def move(value: Any, old: Place, new: Place) -> None:
        if old in tree.lines:
            tree.lines[new] = tree.lines[old]
        if old in tree.spellings:
            tree.spellings[new] = tree.spellings[old]
        if isinstance(value, dict | list):
            for part in value if isinstance(value, dict) else range(len(value)):
                move(value[part], (*old, part), (*new, part))

    mapping[proper] = mapping.pop(key)
    move(mapping[proper], (*place, key), (*place, proper))


def _explain(error: ValidationError) -> tuple[Place, str]:
    place = tuple(error.absolute_path)
    value: Any = error.instance
    wanted: Any = error.validator_value
    schema: Any = error.schema
    match error.validator:
        case "additionalProperties":
            key = next(key for key in value if key not in schema["properties"])
            return (*place, key), f"unknown key; {_choices(key, list(schema['properties']))}"
        case "enum":
            return place, f"unknown value {_shown(value)}; {_choices(value, wanted)}"
        case "required":
            return place, f"the key '{next(key for key in wanted if key not in value)}' is missing"
        case "type":
            kinds = [wanted] if isinstance(wanted, str) else wanted
            expected = " or ".join(TYPE_WORDS[kind] for kind in kinds)
            return place, f"expected {expected}, found {_shown(value)}"
        case "maxProperties":
            return place, f"found {' and '.join(value)} together; give each its own '- '"
        case "pattern":
            # Where it is a key that is wrong, the error's path stops at the mapping.
            is_key = "propertyNames" in error.absolute_schema_path
            return (*place, *[value] * is_key), f"{_shown(value)} is not {schema['title']}"
        case "minItems" | "minProperties":
            return place, "this cannot be empty"
    return place, error.message[:200]


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return TYPE_WORDS["object" if isinstance(value, dict) else "array"]
    return "nothing" if value is None else repr(value)[:80]


def _choices(given: Any, known: list[str]) -> str:
    close = get_close_matches(str(given).lower(), known, 1)
    return f"did you mean '{close[0]}'?" if close else f"use one of: {', '.join(known)}"
