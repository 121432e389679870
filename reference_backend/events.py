"""What happens during a turn, whatever the transport."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

ToolStatus = Literal["ok", "refused", "failed"]


@dataclass(frozen=True, slots=True)
class Started:
    session: str
    model_name: str | None
    """What the CLI calls the model: a display name, not an id."""


@dataclass(frozen=True, slots=True)
class TextDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ThoughtDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ToolStarted:
    id: str
    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ToolFinished:
    id: str
    name: str
    status: ToolStatus
    reason: str = ""


Event = Started | TextDelta | ThoughtDelta | ToolStarted | ToolFinished
