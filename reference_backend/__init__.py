"""A host for Cursor's CLI, on asyncio or trio. Start with `Session`."""

from .errors import ErrorKind, TurnError
from .events import Event, Started, TextDelta, ThoughtDelta, ToolFinished, ToolStarted, ToolStatus
from .request import Thinking, TurnOptions
from .result import Result, Usage
from .session import Session, Turn
from .settings import Force, Settings

__all__ = [
    "ErrorKind",
    "Event",
    "Force",
    "Result",
    "Session",
    "Settings",
    "Started",
    "TextDelta",
    "Thinking",
    "ThoughtDelta",
    "ToolFinished",
    "ToolStarted",
    "ToolStatus",
    "Turn",
    "TurnError",
    "TurnOptions",
    "Usage",
]
