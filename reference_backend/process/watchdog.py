"""Ends a process group if we die first, as by `kill -9`, when no code of ours can run."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from .. import limits

# Nothing is ever written to its input, which the system closes when we are gone.
_SCRIPT = 'read _; kill -s TERM -- "-$1" || exit; sleep "$2"; kill -s KILL -- "-$1"'
_watchdogs: set[subprocess.Popen[bytes]] = set()


def _let_go() -> None:
    """A forked child, as in `multiprocessing`, would keep that input open after our death."""
    while _watchdogs:
        if stdin := _watchdogs.pop().stdin:
            stdin.close()


os.register_at_fork(after_in_child=_let_go)


@contextmanager
def watched(group: int) -> Iterator[None]:
    with subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "cursor-backend", str(group), f"{limits.TERM_GRACE_SECONDS:g}"],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={},
        start_new_session=True,  # It must outlive a signal to our own group.
    ) as watchdog:
        _watchdogs.add(watchdog)
        try:
            yield
        finally:
            _watchdogs.discard(watchdog)
            watchdog.kill()
