"""What the driver can be asked. Each request gives the fields of its `done`."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

import anyio

import reference_backend as backend

from .. import Account, Session, Settings, TextDelta, ToolFinished, TurnOptions
from ..config.options import TransportName
from ..errors import invalid
from ..settings import OPTIONS
from ..turn.request import PermissionHandler
from .messages import Fields, send, verdict


class Chat:
    """It goes on from one prompt to the next."""

    def __init__(self, session: Session, *, owns_workspace: bool) -> None:
        self._session = session
        self._owns_workspace = owns_workspace
        self._has_prompted = False

    async def prompt(self, fields: Fields) -> Fields:
        self._prepare(fields)
        options = {name: fields[name] for name in TurnOptions.__annotations__ if name in fields}
        if "approve" in fields and not fields.get("full_access"):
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
        # The protocol has no other place for a plan, which may be the whole answer.
        text = f"{result.text}\n\n{result.plan}" if result.plan else result.text
        answer = verdict(result.error, text=text, usage=result.to_json()["usage"])
        data = {"data": result.data} if "schema" in fields and result.ok else {}
        return {**answer, **data, "session": result.session}

    def _prepare(self, fields: Fields) -> None:
        if "session" in fields and self._has_prompted:
            raise invalid("only the first prompt may have a session")
        settings = replace(_settings(fields), owns_workspace=self._owns_workspace)
        is_another_account = settings.account != self._session.settings.account
        if is_another_account or "session" in fields or fields.get("new_chat"):
            self._session.id = fields.get("session")
        self._session.settings = settings
        self._has_prompted = True


def _settings(fields: Fields) -> Settings:
    given = {name: fields[name] for name in OPTIONS if name in fields}
    given["account"] = Account(**fields["account"]) if "account" in fields else None
    return Settings(**given)


def _answering(approve: bool) -> PermissionHandler:
    async def answer(_: object) -> bool:
        return approve

    return answer


def _returning(name: str, text: str) -> Callable[[], str]:
    def function() -> str:
        return text

    function.__name__ = name
    return function


async def _describe(fields: Fields, transport: TransportName) -> Fields:
    found = await backend.describe(
        fields.get("images", []),
        fields.get("text", ""),
        settings=_settings(fields),
        transport=transport,
        **{name: fields[name] for name in ("schema", "model", "timeout") if name in fields},
    )
    data = {"data": found.data} if "schema" in fields else {}
    return verdict(found.error, text=found.text, **data)


async def _broadcast(fields: Fields, transport: TransportName) -> Fields:
    prompt, targets = fields.get("text", ""), fields.get("targets", [])
    results = await backend.broadcast(
        prompt, targets, settings=_settings(fields), transport=transport
    )
    data = {name: {**verdict(each.error), "text": each.text} for name, each in results.items()}
    if any(result.ok for result in results.values()):
        return {"ok": True, "data": data}
    causes = "\n".join(f"{name}: {result.error}" for name, result in results.items())
    return {"ok": False, "error": causes, "data": data}


async def _plan_usage(fields: Fields, _: TransportName) -> Fields:
    return {"ok": True, "data": (await backend.read_plan_usage(_settings(fields))).to_json()}


async def _status(fields: Fields, _: TransportName) -> Fields:
    return {"ok": True, "data": (await backend.read_status(_settings(fields))).to_json()}


async def _models(fields: Fields, _: TransportName) -> Fields:
    found = await backend.list_models(_settings(fields))
    return {**verdict(found.error), "data": found.models}


async def _doctor(fields: Fields, _: TransportName) -> Fields:
    return {"ok": True, "text": (await backend.diagnose(settings=_settings(fields))).render()}


REQUESTS: dict[str, Callable[[Fields, TransportName], Awaitable[Fields]]] = {
    "describe": _describe,
    "broadcast": _broadcast,
    "plan_usage": _plan_usage,
    "status": _status,
    "models": _models,
    "doctor": _doctor,
}
