"""What is known of a running turn. A transport writes here, so cancelling it loses nothing."""

from collections import deque
from collections.abc import Callable

from .. import limits
from ..errors import TurnError
from ..events import Event, Started, TextDelta, ToolFinished, ToolStarted
from ..result import Result, Usage


class Progress:
    def __init__(self, listener: Callable[[Event], None]) -> None:
        self.session: str | None = None
        self.model: str | None = None
        self.diagnostics = ""
        """What the CLI said outside its protocol, fit to be shown."""
        self._listener = listener
        self._deltas: list[str] = []
        self._open_tools: dict[str, str] = {}
        self._finished_tools: deque[ToolFinished] = deque(maxlen=limits.KEPT_TOOL_CALLS)
        self._reply: str | None = None
        self._usage: Usage | None = None

    @property
    def succeeded(self) -> bool:
        return self._reply is not None

    def emit(self, event: Event) -> None:
        if type(event) is TextDelta:
            self._deltas.append(event.text)
        elif type(event) is ToolStarted:
            if event.id in self._open_tools:
                return
            self._open_tools[event.id] = event.name
        elif type(event) is ToolFinished:
            self._open_tools.pop(event.id, None)
            self._finished_tools.append(event)
        elif type(event) is Started:
            self.session = event.session
        self._listener(event)

    def succeed(self, reply: str, usage: Usage | None) -> None:
        self._reply = reply
        self._usage = usage

    def finish(self, session: str | None, error: TurnError) -> Result:
        """Close what is open. `error` is the outcome unless the turn had already succeeded."""
        for call_id, name in list(self._open_tools.items()):
            self.emit(ToolFinished(call_id, name, "failed", "the turn ended before the call did"))
        return Result(
            text="".join(self._deltas) if self._reply is None else self._reply,
            session=session,
            model=self.model,
            usage=self._usage,
            tools=tuple(self._finished_tools),
            error=None if self.succeeded else error,
        )
