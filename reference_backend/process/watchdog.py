"""Ends a process group if we die first, as by `kill -9`, when no code of ours can run."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from .. import limits

# Nothing is ever written to its input, which the system closes when we are gone.
_SCRIPT = 'read _; kill -s TERM -- "-$1" || exit; sleep "$2"; kill -s KILL -- "-$1"'


@contextmanager
def watched(group: int) -> Iterator[None]:
    with subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "cursor-backend", str(group), f"{limits.TERM_GRACE_SECONDS:g}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={},
        start_new_session=True,  # It must outlive a signal to our own group.
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()
