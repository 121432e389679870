"""One turn's part in one folder. The caller holds the gate.

Each turn holds a shared lock on the folder's journal. Whoever can lock it exclusively is alone:
the last turn to leave, or the first to come after a kill. Either one undoes what it records.
"""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath

from ..errors import TurnError
from ..files import digest, read_optional
from . import changes, spare
from .edits import Edit
from .journal import Journal
from .locks import AT_ONCE, EXCLUSIVE, SHARED, is_barred, locked
from .tree import Tree

Original = Callable[[str], bytes | None]
"""What a file holds without any turn's changes."""
Plan = Callable[[Path, Original], Mapping[str, Edit]]
"""The edits that a turn needs in a folder."""


class Place:
    def __init__(self, folder: Path, plan: Plan, state_dir: Path) -> None:
        self._tree = Tree(folder)
        self._plan = plan
        self._journal_path = state_dir / "staging" / f"{digest(folder)}.json"
        self._copies = state_dir / "kept"
        self._edits: Mapping[str, Edit] = {}
        self._share = ExitStack()
        self._claim = ExitStack()

    def is_open(self, *, invited: bool) -> bool:
        """Whether this turn's files are here already, or could be staged now."""
        self._undo_if_unused()
        if not self._journal_path.exists():
            if not invited and self._is_claimed():
                return False
            if leftovers := spare.adopt(self._tree):
                leftovers.save(self._journal_path)
                self._undo_if_unused()
        journal = Journal.load(self._journal_path) if self._journal_path.exists() else None
        self._edits = self._plan(self._tree.root, lambda name: self._original(name, journal))
        return not journal or (journal.key == self._key and changes.is_intact(self._tree, journal))

    def enter(self) -> None:
        if not self._journal_path.exists():
            changes.stage(self._tree, self._edits, self._key, self._journal_path)
        self._share.enter_context(locked(self._journal_path, SHARED))
        if self._edits:
            with suppress(OSError):  # Not every file system can lock a folder.
                self._claim.enter_context(locked(self._tree.root, SHARED | AT_ONCE, os.O_RDONLY))

    def leave(self) -> None:
        self._share.close()
        self._undo_if_unused()

    def drop_claim(self) -> None:
        self._claim.close()

    @property
    def _key(self) -> str:
        return digest(ascii(self._edits))

    def _is_claimed(self) -> bool:
        """By a turn that has lent the folder, or whose journal is not where we would look."""
        with suppress(OSError):
            # An exclusive lock is some other program's.
            barred = [is_barred(self._tree.root, how, os.O_RDONLY) for how in (SHARED, EXCLUSIVE)]
            return barred == [False, True]
        return False

    def _original(self, name: str, journal: Journal | None) -> bytes | None:
        with suppress(TurnError):
            path = str(self._tree.resolve(PurePosixPath(name)))
            for change in journal.changes if journal else ():
                if change.path == path:
                    return change.before
        return read_optional(self._tree.root / name)

    def _undo_if_unused(self) -> None:
        if self._journal_path.exists() and not is_barred(self._journal_path, EXCLUSIVE):
            changes.undo(self._tree, self._journal_path, self._copies)
