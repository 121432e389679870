"""The record of what is staged. It is written first, so that a later turn can undo it all."""

import base64
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ..errors import ErrorKind, TurnError
from ..files import digest, load_state, save_state
from .edits import WITHDRAW, Added


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    kind: str
    before: bytes | None
    after_digest: str
    added: Added

    def is_intact(self, current: bytes | None) -> bool:
        return current is not None and digest(current) == self.after_digest

    def undone(self, current: bytes | None) -> bytes | None:
        """What the file should hold now. None is no file."""
        if self.is_intact(current):
            return self.before
        if current is None or current == self.before:
            return current
        return WITHDRAW[self.kind](current, self.added, self.before is None)


@dataclass(frozen=True, slots=True)
class Journal:
    key: str
    """The same for turns that need the same files."""
    changes: list[Change]
    new_folders: list[str]
    """Outermost first."""
    hidden_from_git: list[str]

    def save(self, path: Path) -> None:
        record = asdict(self)
        for change in record["changes"]:
            if change["before"] is not None:
                change["before"] = base64.b64encode(change["before"]).decode()
        save_state(path, record)

    @classmethod
    def load(cls, path: Path) -> Self:
        record = load_state(path)
        try:
            for change in record["changes"]:
                if change["before"] is not None:
                    change["before"] = base64.b64decode(change["before"])
            return cls(**{**record, "changes": [Change(**c) for c in record["changes"]]})
        except (KeyError, TypeError, ValueError):
            message = (
                f"the journal {path} is damaged; check the workspace's .cursor, then delete it"
            )
            raise TurnError(ErrorKind.FILESYSTEM, message) from None
