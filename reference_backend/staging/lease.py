"""Turns that need the same files share them, and the others wait, across processes.

A turn that is started by another turn's function or handler would wait for ever, so it borrows the
files' place. The lender takes it back before the answer goes to the agent.
"""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from .. import limits
from ..errors import ErrorKind, TurnError
from ..files import digest
from . import nesting
from .git import project_root
from .locks import gate
from .place import Place, Plan

_log = logging.getLogger(__name__)


class Lease:
    """On the workspace and on its repository's root, both or neither."""

    def __init__(
        self,
        workspace: Path,
        plan: Plan,
        state_dir: Path,
        queue_timeout: float,
        on_taken: Callable[[], Awaitable[None]],
    ) -> None:
        root = project_root(workspace)
        self._workspace = workspace
        self._site = root, state_dir
        self._places = [Place(f, plan, state_dir) for f in dict.fromkeys([workspace, root])]
        self._gate_path = state_dir / "staging" / f"{digest(root)[:2]}.lock"
        self._queue_timeout = queue_timeout
        self._on_taken = on_taken
        self._calls = [call for call in nesting.calls() if call.lease._site == self._site]
        self._is_held = False
        self._times_taken = 0

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        try:
            await self.take()
            yield
        finally:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(self._release)

    async def take(self) -> None:
        """For the first time, or back from a borrower."""
        deadline, times = anyio.current_time() + self._queue_timeout, self._times_taken
        while not await anyio.to_thread.run_sync(self._try_take):
            if not self._is_invited and nesting.is_started_by_turn(self._site[0]):
                raise self._busy(
                    "needs other files there, and cannot end first: it started this one"
                )
            if anyio.current_time() >= deadline:
                raise self._busy(f"was still there after {self._queue_timeout:g} s")
            await anyio.sleep(limits.POLL_SECONDS)
        if self._times_taken > times:
            await self._on_taken()

    @property
    def _is_invited(self) -> bool:
        return bool(self._times_taken) or any(call.is_running for call in self._calls)

    def _busy(self, reason: str) -> TurnError:
        return TurnError(ErrorKind.BUSY, f"another turn is using {self._workspace}; it {reason}")

    def _try_take(self) -> bool:
        with gate(self._gate_path):
            if self._is_held:
                return True
            if not (self._is_open() or (self._borrow() and self._is_open())):
                return False
            try:
                for place in self._places:
                    place.enter()
            except BaseException:
                self._leave()
                self._drop_claims()
                raise
            self._is_held = True
            self._times_taken += 1
            return True

    def _is_open(self) -> bool:
        return all(place.is_open(invited=self._is_invited) for place in self._places)

    def _borrow(self) -> bool:
        lenders = {call.lease for call in self._calls if call.is_running and call.lease._is_held}
        for lender in lenders:
            lender._leave()
        return bool(lenders)

    def _leave(self) -> None:
        self._is_held = False
        for place in self._places:
            try:
                place.leave()
            except (OSError, TurnError) as error:
                # The turn's own outcome stands, and the journal lets the next turn finish the job.
                _log.warning("could not yet restore %s: %s", self._workspace, error)

    def _release(self) -> None:
        if self._times_taken:
            with gate(self._gate_path):
                self._leave()
                self._drop_claims()

    def _drop_claims(self) -> None:
        for place in self._places:
            place.drop_claim()
