"""The requests that are no part of the chat. Each gives the fields of its `done`."""

from collections.abc import Awaitable, Callable

import reference_backend as backend

from ..choices import TransportName
from .messages import Fields, verdict
from .prompts import settings_of


async def _describe(fields: Fields, transport: TransportName) -> Fields:
    found = await backend.describe(
        fields.get("images", []),
        fields.get("text", ""),
        settings=settings_of(fields),
        transport=transport,
        **{name: fields[name] for name in ("schema", "model", "timeout") if name in fields},
    )
    data = {"data": found.data} if "schema" in fields else {}
    return verdict(found.error, text=found.text, **data)


async def _broadcast(fields: Fields, transport: TransportName) -> Fields:
    prompt, targets = fields.get("text", ""), fields.get("targets", [])
    results = await backend.broadcast(
        prompt, targets, settings=settings_of(fields), transport=transport
    )
    data = {name: {**verdict(each.error), "text": each.text} for name, each in results.items()}
    if any(result.ok for result in results.values()):
        return {"ok": True, "data": data}
    causes = "\n".join(f"{name}: {result.error}" for name, result in results.items())
    return {"ok": False, "error": causes, "data": data}


async def _plan_usage(fields: Fields, _: TransportName) -> Fields:
    return {"ok": True, "data": (await backend.read_plan_usage(settings_of(fields))).to_json()}


async def _status(fields: Fields, _: TransportName) -> Fields:
    return {"ok": True, "data": (await backend.read_status(settings_of(fields))).to_json()}


async def _models(fields: Fields, _: TransportName) -> Fields:
    found = await backend.list_models(settings_of(fields))
    return {**verdict(found.error), "data": found.models}


async def _doctor(fields: Fields, _: TransportName) -> Fields:
    return {"ok": True, "text": (await backend.diagnose(settings=settings_of(fields))).render()}


REQUESTS: dict[str, Callable[[Fields, TransportName], Awaitable[Fields]]] = {
    "describe": _describe,
    "broadcast": _broadcast,
    "plan_usage": _plan_usage,
    "status": _status,
    "models": _models,
    "doctor": _doctor,
}
