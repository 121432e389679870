from .broadcasting import Target, broadcast
from .chat_state import ChatState, Message, ToolRun
from .choices import Force, Mode, Thinking, TransportName
from .config.accounts import Account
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
from .media.description import Description, describe
from .models.advertised import Model
from .plan_usage import PlanUsage, read_plan_usage
from .probes.doctor import Diagnosis, Finding, diagnose
from .probes.inspection import Inspection, inspect_cli
from .probes.model_list import ModelList, list_models
from .probes.status import Status, read_status
from .request import McpConfig, TurnOptions
from .result import Result, Usage
from .session import Session, Turn
from .settings import Settings

__all__ = [
    "Account",
    "ChatState",
    "Description",
    "Diagnosis",
    "Ended",
    "ErrorKind",
    "Event",
    "Finding",
    "Force",
    "Inspection",
    "McpConfig",
    "Message",
    "Mode",
    "Model",
    "ModelList",
    "PermissionAnswered",
    "PermissionRequested",
    "PlanProposed",
    "PlanUsage",
    "Prompted",
    "Question",
    "QuestionsAsked",
    "Result",
    "Session",
    "Settings",
    "Started",
    "Status",
    "Target",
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
    "broadcast",
    "describe",
    "diagnose",
    "inspect_cli",
    "list_models",
    "read_plan_usage",
    "read_status",
]
