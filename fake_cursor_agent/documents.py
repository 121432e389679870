"""Loads a file that a user wrote and holds it to its schema, with errors that name the line."""

import gc
import json
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from .data import FIXTURES
from .mending import Mender, Mismatch, Schema
from .tree import ParseError, Place, Tree

try:
    from .plain_yaml import parse
except ImportError:  # The executables, and a portable folder, have no PyYAML.
    from .plain_json import parse

SCHEMAS = FIXTURES / "schemas"
LARGEST_FILE = 64 << 20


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
        return self.tree.nearest(place).line or 1

    def error(self, place: Place, cause: str) -> DocumentError:
        # A key may be long, or hold characters that would steer a terminal.
        path = "".join(f".{repr(p)[1:-1]:.80}" if isinstance(p, str) else f"[{p}]" for p in place)
        where = f"{self.name}:{self.line(place)}" if self.tree.line else self.name
        return DocumentError(": ".join(filter(None, [where, path.removeprefix("."), cause])))

    def check_pattern(self, place: Place, pattern: str) -> None:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError, ValueError) as error:
            raise self.error(place, f"not a regular expression: {error}") from None


def load(path: Path, schema: str) -> Document:
    name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    try:
        with path.open("rb") as file:
            source = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise DocumentError(f"{name}: {error.strerror}") from None
    return parsed(name, source, schema)


def parsed(name: str, source: bytes, schema: str) -> Document:
    if len(source) > LARGEST_FILE:
        raise DocumentError(f"{name}: larger than the limit of {LARGEST_FILE >> 20} MiB")
    # A tree has no cycles, and searching it for them as it grows makes a long file slow.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return validated(Document(name, parse(source)), schema)
    except ParseError as error:
        where = f"{name}:{error.line}" if error.line else name
        raise DocumentError(f"{where}: {error}") from None
    finally:
        if was_collecting:
            gc.enable()


def validated(document: Document, schema: str) -> Document:
    mender = Mender(document.tree, _resolve)
    try:
        data = mender.mended(document.data, _resolve(f"{schema}.schema.json"))
    except Mismatch as mismatch:
        raise document.error(*mismatch.args) from None
    return Document(document.name, replace(document.tree, data=data))


@cache
def read_schema(name: str) -> Any:
    return json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())


@cache
def _resolve(reference: str) -> Schema:
    """Each `$ref` inside is given its file's name, so that it can be followed from anywhere."""
    file, _, pointer = reference.partition("#")
    if pointer:
        parent, _, key = pointer.rpartition("/")
        return dict(_resolve(f"{file}#{parent}")[key])

    def qualified(schema: Schema) -> Schema:
        is_local = schema.get("$ref", "").startswith("#")
        return schema | {"$ref": file + schema["$ref"]} if is_local else schema

    return dict(json.loads((SCHEMAS / file).read_bytes(), object_hook=qualified))
