"""What is staged in one folder. It is written first, so that a later turn can undo it all."""

import base64
import json
import os
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from ..errors import ErrorKind, TurnError
from ..files import digest, save_bytes
from .approvals import Grant
from .edits import WITHDRAW, Added


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    kind: str
    before: bytes | None
    mode: int | None
    after_digest: str
    added: Added

    def is_sound(self) -> bool:
        return (
            self.kind in WITHDRAW
            and (self.mode is None or (type(self.mode) is int and 0 <= self.mode <= 0o777))
            and all(map(_are_texts, self.added.values()))
        )

    def is_intact(self, current: bytes | None) -> bool:
        return current is not None and digest(current) == self.after_digest

    def undone(self, current: bytes | None) -> bytes | None:
        """What the file should hold now. None is no file."""
        # Git deletes what it ignores, and it was we who had it ignore this file.
        if current is None or current == self.before or self.is_intact(current):
            return self.before
        if not current and self.before is None:
            return None  # As a power cut leaves a file that we had just made.
        return WITHDRAW[self.kind](current, self.added, self.before)


@dataclass(frozen=True, slots=True)
class Journal:
    key: str
    """The same for turns that need the same files."""
    inode: int | None
    """Tells the folder from another that has taken its name."""
    changes: list[Change]
    new_folders: list[str]
    """Outermost first."""
    hidden_from_git: dict[str, str]
    """The blob of each path."""
    grants: list[Grant]

    def encode(self) -> bytes:
        return json.dumps(self, default=_as_json).encode()

    @classmethod
    def decode(cls, data: bytes, path: Path) -> Self:
        with suppress(AttributeError, KeyError, RecursionError, TypeError, ValueError):
            record = json.loads(data)
            for change in record["changes"]:
                if change["before"] is not None:
                    change["before"] = base64.b64decode(change["before"])
            record["changes"] = [Change(**change) for change in record["changes"]]
            record["grants"] = [Grant(**grant) for grant in record["grants"]]
            if (journal := cls(**record))._is_sound():
                return journal
        raise damaged(path)

    def _is_sound(self) -> bool:
        """Or raises, for a value of the wrong type."""
        paths = [change.path for change in self.changes]
        return (
            all(change.is_sound() for change in self.changes)
            and isinstance(self.new_folders, list)
            and all(map(_stays_inside, [*paths, *self.new_folders]))
            and all(path in paths and _are_texts([b]) for path, b in self.hidden_from_git.items())
            and all(_are_texts([g.path, g.before or "", *g.names]) for g in self.grants)
        )

    def save(self, path: Path) -> None:
        save_bytes(path, self.encode())

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.decode(path.read_bytes(), path)


def _stays_inside(path: str) -> bool:
    return b"\0" not in os.fsencode(path) and not {"", ".", ".."} & set(path.split("/"))


def _are_texts(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def _as_json(value: Any) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return {field.name: getattr(value, field.name) for field in fields(value)}


def damaged(path: Path) -> TurnError:
    message = f"the journal {path} is damaged; check the workspace's .cursor, then delete it"
    return TurnError(ErrorKind.FILESYSTEM, message)
