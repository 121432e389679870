"""A host for Cursor's CLI, on asyncio or trio. Start with `Session`."""

from .chat_state import ChatState, Message, ToolRun
from .errors import ErrorKind, TurnError
from .events import (
    Ended,
    Event,
    PermissionAnswered,
    PermissionRequested,
    PlanProposed,
    Prompted,
    Question,
    QuestionsAsked,
    Started,
    TextDelta,
    ThoughtDelta,
    Todo,
    TodosUpdated,
    ToolFinished,
    ToolStarted,
    ToolStatus,
)
from .inspection import Inspection, inspect_cli
from .models.advertised import Model
from .modes import Mode
from .request import Thinking, TurnOptions
from .result import Result, Usage
from .session import Session, Turn
from .settings import Force, Settings
from .transports import TransportName

__all__ = [
    "ChatState",
    "Ended",
    "ErrorKind",
    "Event",
    "Force",
    "Inspection",
    "Message",
    "Mode",
    "Model",
    "PermissionAnswered",
    "PermissionRequested",
    "PlanProposed",
    "Prompted",
    "Question",
    "QuestionsAsked",
    "Result",
    "Session",
    "Settings",
    "Started",
    "TextDelta",
    "Thinking",
    "ThoughtDelta",
    "Todo",
    "TodosUpdated",
    "ToolFinished",
    "ToolRun",
    "ToolStarted",
    "ToolStatus",
    "TransportName",
    "Turn",
    "TurnError",
    "TurnOptions",
    "Usage",
    "inspect_cli",
]
