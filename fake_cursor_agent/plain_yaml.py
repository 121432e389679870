"""Parses YAML into JSON's types, keeping each value's line and how it was spelled. No I/O."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

DEEPEST = 50
MOST_VALUES = 200_000
MOST_TEXT = 64 << 20
WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}

Place = tuple[str | int, ...]


class YamlError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass
class Tree:
    data: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    # The text of unquoted values that were taken as something else, for where text is wanted.
    spellings: dict[Place, str] = field(default_factory=dict)


def parse(source: bytes) -> Tree:
    try:
        return _Builder(yaml.parse(source, yaml.CSafeLoader)).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        context = (
            f" {error.context} from line {error.context_mark.line + 1}"
            if error.context_mark
            else ""
        )
        if "cannot start any token" in str(error.problem):
            context = "; indent with spaces, not tabs, and quote text that starts with ` @ or %"
        raise YamlError(line, f"not valid YAML: {error.problem}{context}") from None
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        raise YamlError(line, f"not UTF-8 text: {error.reason}") from None


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    """Works on events, so that limits hold before anything large or deep has been built."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._sources = [events]
        self._tree = Tree()
        self._history: list[Any] = []
        self._anchors: dict[str, slice] = {}
        self._text = 0

    def document(self) -> Tree:
        self._next()
        if isinstance(self._next(), yaml.DocumentStartEvent):
            self._tree.data = self._value(self._next(), ())
            self._next()
            if isinstance(extra := self._next(), yaml.DocumentStartEvent):
                raise YamlError(_line(extra), "a second document starts here; a file holds one")
        return self._tree

    def _next(self) -> Any:
        """The next event, with an alias replaced by the events of its anchor."""
        while (event := next(self._sources[-1], None)) is None:
            self._sources.pop()
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise YamlError(_line(event), f"no anchor named '{event.anchor}' ends before this")
            self._sources.append(iter(self._history[self._anchors[event.anchor]]))
            return self._next()
        self._history.append(event)
        self._text += len(getattr(event, "value", ""))
        if len(self._history) > MOST_VALUES or self._text > MOST_TEXT:
            limit = f"{MOST_VALUES:,} values or {MOST_TEXT >> 20} MiB of text"
            raise YamlError(_line(event), f"more than {limit}, counting what aliases repeat")
        return event

    def _value(self, event: Any, place: Place) -> Any:
        if len(place) > DEEPEST:
            raise YamlError(_line(event), f"nested more than {DEEPEST} levels deep")
        if event.tag:
            raise YamlError(_line(event), f"the tag '{event.tag}' is not allowed; quote the value")
        self._tree.lines.setdefault(place, _line(event))
        first, is_original = len(self._history) - 1, len(self._sources) == 1
        value: Any
        if isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(place)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := self._next(), yaml.SequenceEndEvent):
                value.append(self._value(item, (*place, len(value))))
        else:
            value = self._scalar(event, place)
        if event.anchor and is_original:
            self._anchors[event.anchor] = slice(first, len(self._history))
        return value

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(key := self._next(), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise YamlError(
                    _line(key), "a key must be text; quote a value that starts with '{'"
                )
            inner = (*place, key.value)
            if key.value in mapping:
                first = self._tree.lines[inner]
                raise YamlError(_line(key), f"repeated key '{key.value}', first on line {first}")
            self._tree.lines[inner] = _line(key)
            mapping[key.value] = self._value(self._next(), inner)
        return mapping

    def _scalar(self, event: Any, place: Place) -> Any:
        text: str = event.value
        value: Any
        if event.style:
            return text
        if text.lower() in WORDS:
            value = WORDS[text.lower()]
        elif re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?", text):
            value = float(text) if "." in text else int(text)
        else:
            return text
        if value is not None:
            self._tree.spellings[place] = text
        return value
