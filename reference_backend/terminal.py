"""Text that is safe to show on a terminal."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Drop escape sequences and control characters, except newline and tab.

    No ESC survives, so a sequence that is split over two calls is harmless too.
    """
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))
