"""Tool calls, from the CLI's `{"<kind>ToolCall": {"args": ..., "result": ...}}` to events."""

from typing import Any

from .. import limits
from ..events import ToolFinished, ToolStarted, ToolStatus
from ..turn.refusals import is_refusal

_SUFFIX = "ToolCall"
_NAMES = {"webFetch": "fetch", "webSearch": "search", "askQuestion": "question", "write": "edit"}
_REFUSALS = ("rejected", "denied", "skipped")


def tool_started(call_id: str, call: dict[str, Any]) -> ToolStarted:
    name, body = _unwrap(call)
    arguments = body.get("args")
    return ToolStarted(call_id, name, arguments if isinstance(arguments, dict) else {})


def tool_finished(call_id: str, call: dict[str, Any]) -> ToolFinished:
    name, body = _unwrap(call)
    status, reason = _outcome(body.get("result"))
    return ToolFinished(call_id, name, status, reason[: limits.CAUSE_CHARACTERS])


def _unwrap(call: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    for key, body in call.items():
        if key.endswith(_SUFFIX) and isinstance(body, dict):
            kind = key.removesuffix(_SUFFIX)
            return _NAMES.get(kind, kind), body
    return "unknown", {}


def _outcome(result: object) -> tuple[ToolStatus, str]:
    match result:
        case {"success": {"isError": True}}:
            return "failed", "the tool reported an error"
        case {"success": _}:
            return "ok", ""
        case dict():
            for outcome, details in result.items():
                if isinstance(details, dict):
                    reason = _reason(details) or outcome
                    refused = outcome.lower().endswith(_REFUSALS)
                    refused = refused or is_refusal(reason)
                    return "refused" if refused else "failed", reason
    return "failed", "the call has no outcome"


def _reason(details: dict[str, Any]) -> str:
    texts = (details.get(key) for key in ("reason", "error", "errorMessage"))
    return next((text for text in texts if text and isinstance(text, str)), "")
