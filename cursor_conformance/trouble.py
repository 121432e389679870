"""How a command that runs other programs ends when it cannot go on."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from fake_cursor_agent.command import Trouble

from .options import WrongUse
from .terminal import printable


@contextmanager
def reporting_trouble() -> Iterator[None]:
    """Exit status 1 means a finding, so being interrupted is 2 as well."""
    from fake_cursor_agent.documents import DocumentError

    # So that being stopped by CI, or losing the terminal, cleans up as Ctrl-C does.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    except (DocumentError, WrongUse, OSError, KeyboardInterrupt) as error:
        raise Trouble(printable(str(error) or "interrupted")) from None
