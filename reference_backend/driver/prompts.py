"""The driver's chat, which goes on from one prompt to the next."""

from collections.abc import Callable

import anyio

from .. import Account, Session, Settings, TextDelta, ToolFinished
from ..errors import invalid
from ..request import PermissionHandler
from .messages import Fields, send, verdict

_OPTIONS = ("model", "thinking", "images", "system_prompt", "read_only", "timeout")


class Chat:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._has_prompted = False

    async def prompt(self, fields: Fields) -> Fields:
        self._prepare(fields)
        options = {name: fields[name] for name in _OPTIONS if name in fields}
        if "approve" in fields:
            options["on_permission"] = _answering(fields["approve"])
        options["mcp_config"] = fields.get("mcp")
        options["functions"] = [_returning(*pair) for pair in fields.get("functions", {}).items()]
        # The session is cancelled instead, which keeps the verdict of a turn that has one.
        with anyio.CancelScope(shield=True):
            async with self._session.stream(fields.get("text", ""), **options) as turn:
                async for event in turn:
                    match event:
                        case TextDelta():
                            send(type="text", text=event.text)
                        case ToolFinished():
                            send(type="tool", name=event.name, status=event.status)
        result = turn.result
        answer = verdict(result.error, text=result.text, usage=result.to_json()["usage"])
        return {**answer, "session": result.session}

    def _prepare(self, fields: Fields) -> None:
        if "session" in fields and self._has_prompted:
            raise invalid("only the first prompt may have a session")
        settings = settings_of(fields)
        if settings.account != self._session.settings.account or "session" in fields:
            self._session.id = fields.get("session")
        self._session.settings = settings
        self._has_prompted = True


def settings_of(fields: Fields) -> Settings:
    given = {name: fields[name] for name in ("aliases", "full_access") if name in fields}
    return Settings(account=Account(**fields["account"]) if "account" in fields else None, **given)


def _answering(approve: bool) -> PermissionHandler:
    async def answer(_: object) -> bool:
        return approve

    return answer


def _returning(name: str, text: str) -> Callable[[], str]:
    def function() -> str:
        return text

    function.__name__ = name
    return function
