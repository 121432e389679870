"""Whether a turn is being started from inside another turn, which cannot end before it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import digest

if TYPE_CHECKING:
    from .lease import Lease

_VARIABLE = "CURSOR_BACKEND_INSIDE"


@dataclass(slots=True)
class Call:
    """A call of a bridged function or a handler. A task that it started may outlive it."""

    conversation: object
    lease: "Lease"
    is_running: bool = True


_calls: ContextVar[Sequence[Call]] = ContextVar("calls", default=())


def calls() -> list[Call]:
    """Those that the running code is inside."""
    return [call for call in _calls.get() if call.is_running]


@contextmanager
def inside(call: Call, outer: Sequence[Call]) -> Iterator[None]:
    token = _calls.set((*outer, call))
    try:
        yield
    finally:
        call.is_running = False
        _calls.reset(token)


def marker(root: Path) -> dict[str, str]:
    """The variable for the processes that a turn in this repository starts."""
    return {_VARIABLE: " ".join([*os.environ.get(_VARIABLE, "").split(), _mark(root)])}


def is_started_by_turn(root: Path) -> bool:
    return _mark(root) in os.environ.get(_VARIABLE, "").split()


def _mark(root: Path) -> str:
    return digest(root)[:16]
