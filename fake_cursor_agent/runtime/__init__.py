"""What runs as `cursor-agent`.

It starts under `python -IS` for every call, so it imports only the standard library, and the
slower parts of that (typing, pathlib, dataclasses, subprocess) never or only where they are used.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
else:
    Json = dict

LARGEST_INPUT = 128 << 20


class Stop(Exception):
    """Ends the call with an exit status, after writing any message to stderr."""

    def __init__(self, message: str = "", code: int = 1) -> None:
        super().__init__(message)
        self.message = message
        self.code = code


class Cancelled(Exception):
    """The client has cancelled this turn."""


class Unsupported(Stop):
    """The fake's own trouble, which must not pass for something that the real CLI says."""

    def __init__(self, message: str) -> None:
        super().__init__(f"fake-cursor-agent: {message}", 2)
