"""Reads JSON as YAML's events. No I/O.

libyaml refuses some valid JSON (surrogate pairs, long keys, tabs) and folds U+0085 into a space,
while the `json` module tells no lines.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml

# With the last quote optional, a text that is never closed is scanned only once.
STRING = r'"(?:[^"\\]++|\\.)*+"?'
TOKEN = rf'{STRING}|[][{{}}]|[^][{{}}",:\s]+'
# Up to where the next value begins.
VALUE = rf'(?:{STRING}|[^"[{{,]++)*+(?:[,[{{]|\Z)'


def has_more_values(text: str, most: int) -> bool:
    """Counts without building them. An empty list or object counts as two."""
    return any(islice(re.finditer(VALUE, text), most + 1, None))


def is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except ValueError:
        return False
    except RecursionError:  # It is JSON as far as the limit on nesting will let it be read.
        pass
    return True


def comment_line(text: str) -> int | None:
    """Where JSON has a comment as JavaScript writes it. In a list, YAML would take it for text."""
    for found in re.finditer(rf"{STRING}|'[^']*+'|#.*|(?<![^\s,[{{])(/[/*])", text):
        if found[1]:
            return text.count("\n", 0, found.start()) + 1
    return None


def parse(text: str) -> Iterator[Any]:
    yield from (yaml.StreamStartEvent(), yaml.DocumentStartEvent())
    line = position = 0
    for token in re.finditer(TOKEN, text):
        line += text.count("\n", position, token.start())
        position = token.end()
        yield _event(token[0], yaml.Mark("", 0, line, 0, None, 0))
    yield from (yaml.DocumentEndEvent(), yaml.StreamEndEvent())


def _event(token: str, mark: Any) -> Any:
    if token[0] == '"':
        return yaml.ScalarEvent(None, None, (False, True), _text(token, mark), mark, style='"')
    if token[0] == "{":
        return yaml.MappingStartEvent(None, None, True, mark)
    if token[0] == "[":
        return yaml.SequenceStartEvent(None, None, True, mark)
    if token[0] == "}":
        return yaml.MappingEndEvent(mark)
    if token[0] == "]":
        return yaml.SequenceEndEvent(mark)
    return yaml.ScalarEvent(None, None, (True, False), token, mark)


def _text(token: str, mark: Any) -> str:
    if "\\" not in token:
        return token[1:-1]
    text: str = json.loads(token)
    if re.search("[\ud800-\udfff]", text):
        raise yaml.MarkedYAMLError(problem="half of a surrogate pair is no text", problem_mark=mark)
    return text
