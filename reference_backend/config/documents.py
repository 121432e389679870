"""JSON files that people write by hand. An error names the file and the key, never a value."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from .. import limits
from ..errors import ErrorKind, TurnError
from ..files import read_regular

_T = TypeVar("_T")
_TYPE_NAMES = {str: "a string", bool: "true or false", list: "a list"}


@dataclass(frozen=True, slots=True)
class Node:
    """A value, and where it was found."""

    value: Any = field(repr=False)
    source: str
    key: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.parse(read_regular(path, limits.CONFIG_BYTES), str(path))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise cls(None, str(path)).bad(f"cannot be read: {cause}") from None

    @classmethod
    def parse(cls, data: bytes | str, source: str) -> Self:
        whole = cls(None, source)

        def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            for key, count in Counter(key for key, _ in pairs).items():
                if count > 1:
                    raise whole.bad(f'has the key "{key}" twice')
            return dict(pairs)

        try:
            return cls(json.loads(data, object_pairs_hook=unique), source)
        except UnicodeDecodeError as error:
            raise whole.bad(f"is not UTF-8 at byte {error.start}") from None
        except (ValueError, RecursionError) as error:
            raise whole.bad(f"is not valid JSON: {error}") from None

    def bad(self, problem: str) -> TurnError:
        place = f'{self.source}: "{self.key}"' if self.key else self.source
        return TurnError(ErrorKind.BAD_CONFIG, f"{place} {problem}")

    def of(self, kind: type[_T]) -> _T:
        if not isinstance(self.value, kind):
            raise self.bad(f"must be {_TYPE_NAMES[kind]}")
        return self.value

    def text(self) -> str:
        if not self.of(str).strip():
            raise self.bad("is empty")
        return self.of(str)

    def choice(self, choices: Collection[_T]) -> _T:
        for choice in choices:
            if self.value == choice:
                return choice
        raise self.bad(f"must be one of {', '.join(map(json.dumps, choices))}")

    def items(self) -> list["Node"]:
        values = self.value if isinstance(self.value, tuple) else self.of(list)
        return [Node(v, self.source, f"{self.key}[{i}]") for i, v in enumerate(values)]

    def members(self, known: Collection[str] | None = None) -> dict[str, "Node"]:
        """A member that is null counts as absent."""
        if not isinstance(self.value, Mapping):
            raise self.bad("must be an object")
        prefix = f"{self.key}." if self.key else ""
        nodes = {str(k): Node(v, self.source, f"{prefix}{k}") for k, v in self.value.items()}
        for name, node in nodes.items():
            if known is not None and name not in known:
                raise node.bad(f"is not a known key; those are {', '.join(known)}")
        return {name: node for name, node in nodes.items() if node.value is not None}
