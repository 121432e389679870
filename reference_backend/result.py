"""How a turn ended."""

from dataclasses import asdict, dataclass
from typing import Any

from .errors import TurnError, outcome
from .events import ToolFinished


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts. `input` leaves out cache reads, and a count that was not sent is None."""

    input: int | None
    output: int | None
    cache_read: int | None
    cache_write: int | None


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    """The reply or, after a failure, as much of it as arrived."""
    session: str | None
    """The id to resume, if there is a chat to come back to."""
    model: str | None
    usage: Usage | None
    tools: tuple[ToolFinished, ...]
    """Every call. After `stream`, which has given them all as events, only the last 1,000."""
    error: TurnError | None

    @property
    def ok(self) -> bool:
        return self.error is None

    def to_json(self) -> dict[str, Any]:
        usage = asdict(self.usage) if self.usage else None
        return outcome(
            self.error, text=self.text, session=self.session, model=self.model, usage=usage
        )
