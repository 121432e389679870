"""What a parser makes of a user's file: the values, and where each stood."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any, Union

DEEPEST = 50
WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
# JSON's numbers. More digits than a float can hold are text.
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,307})(\.[0-9]+)?([eE][-+]?[0-9]+)?\Z")

Place = tuple[Union[str, int], ...]


class ParseError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass
class Tree:
    """A value and where it stood. Where that is not known, the line is 0."""

    data: Any = None
    line: int = 0
    parts: dict[str | int, Tree] | None = None
    # An unquoted number, `true` or `false` as it was written, for where text is due.
    spelling: str | None = None

    def nearest(self, place: Place) -> Tree:
        """The part at `place`, in whatever letter case, or else the last on the way there."""
        tree = self
        for step in place:
            parts = tree.parts or {}
            alike = (parts[key] for key in parts if str(key).lower() == str(step).lower())
            if not (part := parts.get(step) or next(alike, None)):
                break
            tree = part
        return tree


def unquoted(text: str, line: int = 0) -> Tree:
    if (word := text.lower()) in WORDS:
        return Tree(WORDS[word], line, spelling=None if WORDS[word] is None else text)
    if (number := NUMBER.match(text)) and math.isfinite(float(text)):
        return Tree(float(text) if number.lastindex else int(text), line, spelling=text)
    return Tree(text, line)
