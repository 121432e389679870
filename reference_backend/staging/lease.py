"""Turns that need the same files share them, and the others wait, across processes.

Each turn holds a shared lock on the workspace's journal. Whoever can lock it exclusively is alone:
the last turn to leave, or the first to come after a kill. Either one undoes what it records.
"""

import fcntl
import logging
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import IO

import anyio

from ..errors import ErrorKind, TurnError
from ..files import digest
from . import changes
from .edits import Edit
from .journal import Journal
from .tree import Tree

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.05


@asynccontextmanager
async def staged(
    workspace: Path, edits: Mapping[str, Edit], state_dir: Path, queue_timeout: float
) -> AsyncIterator[None]:
    lease = _Lease(workspace, edits, state_dir / "staging")
    deadline = anyio.current_time() + queue_timeout
    try:
        while not await anyio.to_thread.run_sync(lease.try_acquire):
            if anyio.current_time() >= deadline:
                message = f"another turn was still using {workspace} after {queue_timeout:g} s"
                raise TurnError(ErrorKind.BUSY, message)
            await anyio.sleep(_POLL_SECONDS)
        yield
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(lease.release)


class _Lease:
    def __init__(self, workspace: Path, edits: Mapping[str, Edit], folder: Path) -> None:
        self._tree = Tree(workspace)
        self._edits = edits
        self._key = digest(ascii(edits))
        name = digest(str(workspace))
        self._journal_path = folder / f"{name}.json"
        # A lock file can never be deleted safely, so workspaces share a bounded number of them.
        self._gate_path = folder / f"{name[:2]}.lock"
        self._share: IO[bytes] | None = None

    def try_acquire(self) -> bool:
        with self._gate():
            self._undo_if_unused()
            if self._journal_path.exists():
                journal = Journal.load(self._journal_path)
                if journal.key != self._key or not changes.is_intact(self._tree, journal):
                    return False
            else:
                try:
                    changes.stage(self._tree, self._edits, self._key, self._journal_path)
                except BaseException:
                    with suppress(OSError, TurnError):
                        self._undo_if_unused()
                    raise
            self._share = self._journal_path.open("r+b")
            fcntl.flock(self._share, fcntl.LOCK_SH)
            return True

    def release(self) -> None:
        if self._share is None:
            return
        try:
            with self._share, self._gate():
                fcntl.flock(self._share, fcntl.LOCK_UN)
                self._undo_if_unused()
        except (OSError, TurnError) as error:
            # The turn's own outcome stands, and the journal lets the next turn finish the job.
            _log.warning("could not yet restore %s: %s", self._tree.root, error)

    def _undo_if_unused(self) -> None:
        try:
            with self._journal_path.open("r+b") as file, _locked(file, fcntl.LOCK_NB):
                pass
        except (FileNotFoundError, BlockingIOError):
            return
        changes.undo(self._tree, self._journal_path)

    @contextmanager
    def _gate(self) -> Iterator[None]:
        """Held for a moment, by whoever changes the journal or its locks."""
        self._gate_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._gate_path.open("ab") as file, _locked(file):
            yield


@contextmanager
def _locked(file: IO[bytes], flags: int = 0) -> Iterator[None]:
    fcntl.flock(file, fcntl.LOCK_EX | flags)
    try:
        yield
    finally:
        # Closing would not do: a child that is being forked holds the descriptor for a moment.
        fcntl.flock(file, fcntl.LOCK_UN)
