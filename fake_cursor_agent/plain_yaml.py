"""Parses YAML or JSON into JSON's types, keeping each value's line and spelling. No I/O."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import yaml

from . import json_events
from .tree import DEEPEST, NUMBER, WORDS, ParseError, Tree, unquoted

MOST_VALUES = 1_000_000
MOST_TEXT = 64 << 20
MERGE_KEY = "<<"
# What pasting and editors bring in, and the parser's own words would not name.
HINTS = {
    "\xa0": "there is a no-break space on this line or the one before",
    r"(?m)^```": "remove the Markdown fence",
    r"(?m)^[ \t]*+//": "a comment starts with #",
    r"(?m)^ *+\t[ \t]*+[\w-]": "indent with spaces, not tabs",
}


def parse(source: bytes) -> Tree:
    try:
        text = source.decode(json.detect_encoding(source))
        return _builder(text).document()
    except UnicodeDecodeError as error:
        line = source.count(b"\n", 0, error.start) + 1
        raise ParseError(line, "not UTF-8 text; save the file as UTF-8") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        cause = f"the character U+{error.character:04X} must be an escape, in double quotes"
        raise ParseError(line, cause) from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None


def _builder(text: str) -> _Builder:
    if re.match(r"\s*+[\[{]", text):
        if json_events.has_more_values(text, MOST_VALUES):
            raise ParseError(1, f"more than {MOST_VALUES:,} values")
        if json_events.is_json(text):
            return _Builder(json_events.parse(text), unquoted)
        if line := json_events.comment_line(text):
            raise ParseError(line, "a comment starts with #; quote text that starts with // or /*")
    return _Builder(iter(yaml.parse(text, yaml.CSafeLoader)), _unquoted_in_yaml)


def _unquoted_in_yaml(text: str, line: int) -> Tree:
    """`834e12` is a number in JSON, but here it is more likely the start of a hash."""
    tree = unquoted(text, line)
    return Tree(text, line) if type(tree.data) is float and text.isalnum() else tree


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> ParseError:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    cause = f"not valid YAML: {error.problem}"
    # The parser often stumbles only on the line after a mistake.
    near = "\n".join(text.split("\n", line)[max(line - 2, 0) : line])
    if hint := next((HINTS[sign] for sign in HINTS if re.search(sign, near)), None):
        cause += f"; {hint}"
    elif "cannot start any token" in cause:
        cause += "; quote text that starts with ` @ or %"
    elif error.context_mark:
        cause += f" {error.context} from line {error.context_mark.line + 1}"
    return ParseError(line, cause)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    """Works on events, so that limits hold before anything large or deep has been built."""

    def __init__(self, events: Iterator[Any], plain: Callable[[str, int], Tree]) -> None:
        self._plain = plain
        self._next = events.__next__
        self._anchors: dict[str, Tree] = {}
        self._values = self._text = 0

    def document(self) -> Tree:
        self._next()
        if not isinstance(self._next(), yaml.DocumentStartEvent):
            return Tree()
        first = self._next()
        tree = self._value(first, _line(first), 0)
        self._next()
        if isinstance(extra := self._next(), yaml.DocumentStartEvent):
            raise ParseError(_line(extra), "a second document starts here; a file holds one")
        return tree

    def _count(self, line: int, depth: int, text: int) -> None:
        self._values += 1
        self._text += text
        if depth > DEEPEST:
            raise ParseError(line, f"nested more than {DEEPEST} levels deep")
        if self._values > MOST_VALUES or self._text > MOST_TEXT:
            limit = f"{MOST_VALUES:,} values or {MOST_TEXT >> 20} MiB of text"
            raise ParseError(line, f"more than {limit}, counting what aliases repeat")

    def _count_again(self, tree: Tree, line: int, depth: int) -> None:
        """An alias shares its anchor's data, but whoever reads the data pays for each use."""
        self._count(line, depth, len(tree.data if type(tree.data) is str else tree.spelling or ""))
        if tree.parts:
            self._text += sum(map(len, tree.data)) if type(tree.data) is dict else 0
            for part in tree.parts.values():
                self._count_again(part, line, depth + 1)

    def _value(self, event: Any, line: int, depth: int) -> Tree:
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise ParseError(line, f"no anchor named {event.anchor!r:.80} ends before this")
            self._count_again(self._anchors[event.anchor], line, depth)
            return replace(self._anchors[event.anchor], line=line)
        if event.tag:
            raise ParseError(line, f"the tag {event.tag!r:.80} is not allowed; quote the value")
        self._count(line, depth, len(event.value) if kind is yaml.ScalarEvent else 0)
        if kind is yaml.ScalarEvent:
            tree = Tree(event.value, line) if event.style else self._plain(event.value, line)
        elif kind is yaml.MappingStartEvent:
            parts = self._mapping(depth + 1)
            tree = Tree({key: part.data for key, part in parts.items()}, line, parts)
        else:
            parts = {}
            while type(item := self._next()) is not yaml.SequenceEndEvent:
                parts[len(parts)] = self._value(item, _line(item), depth + 1)
            tree = Tree([part.data for part in parts.values()], line, parts)
        if event.anchor:
            self._anchors[event.anchor] = tree
        return tree

    def _mapping(self, depth: int) -> dict[str | int, Tree]:
        parts: dict[str | int, Tree] = {}
        merges = False
        while type(key := self._next()) is not yaml.MappingEndEvent:
            line = _line(key)
            if type(key) is not yaml.ScalarEvent:
                raise ParseError(line, "a key must be text; quote a value that starts with '{'")
            if first := parts.get(key.value):
                raise ParseError(
                    line, f"repeated key {key.value!r:.80}, first on line {first.line}"
                )
            self._text += len(key.value)
            merges |= key.value == MERGE_KEY and not key.style
            parts[key.value] = self._value(self._next(), line, depth)
        return _merged(parts.pop(MERGE_KEY)) | parts if merges else parts


def _merged(given: Tree) -> dict[str | int, Tree]:
    """What a merge key brings: one mapping, or a list of them in which the earlier ones win."""
    parts: dict[str | int, Tree] = {}
    for source in (given.parts or {}).values() if type(given.data) is list else [given]:
        if type(source.data) is not dict:
            raise ParseError(given.line, f"'{MERGE_KEY}' merges a mapping, or a list of mappings")
        for key, part in (source.parts or {}).items():
            parts.setdefault(key, part)
    return parts


class _Dumper(yaml.SafeDumper):
    """Also quotes the text that `parse`, unlike PyYAML, would take as something else."""


_Dumper.add_implicit_resolver("!", NUMBER, None)
_Dumper.add_implicit_resolver("!", re.compile(rf"(?i)({'|'.join(WORDS)})\Z"), None)


def dump(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=100)
