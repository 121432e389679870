"""What a tool does once it is allowed to run. Each gives the text that the model gets back."""

from __future__ import annotations

import os

from . import TYPE_CHECKING, Json
from .encoding import compact, read_text
from .images import SUFFIXES, text_inside
from .mcp import McpError
from .permissions import ALLOWED
from .quick import re

if TYPE_CHECKING:
    from .session import Session

OK, FAILED, REJECTED = "ok", "failed", "rejected"


class ToolCall:
    """`outcome` is OK, FAILED, REJECTED, or DENIED or READ_ONLY from the permissions."""

    def __init__(self, kind: str, args: Json, call_id: str) -> None:
        self.kind = kind
        self.args = args
        self.id = call_id
        self.started_ms = 0
        self.outcome = OK
        self.text = ""
        self.details: Json = {}


def run_tool(session: Session, call: ToolCall) -> None:
    try:
        call.text = TOOLS[call.kind](session, call)
    except FileNotFoundError:
        call.outcome, call.text = FAILED, "File not found"
    except (OSError, McpError) as error:
        call.outcome, call.text = FAILED, str(error)


def question_of(call: ToolCall) -> Json:
    options = [{"id": label, "label": label} for label in call.args["options"]]
    question = {"id": "choice", "prompt": call.args["prompt"], "options": options}
    return {"title": call.args["prompt"], "questions": [{**question, "allowMultiple": False}]}


def look_at(path: str) -> str:
    if not path.lower().endswith(SUFFIXES):
        return read_text(path)
    with open(path, "rb") as file:
        return text_inside(file.read())


def _read(session: Session, call: ToolCall) -> str:
    text = look_at(session.cli.home.shield(call.args["path"]))
    call.details["rules"] = session.rule_files.attached_to(call.args["path"])
    return text


def _write(session: Session, call: ToolCall) -> str:
    path = session.cli.home.shield(call.args["path"])
    call.details["before"] = read_text(path) if os.path.exists(path) else None
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(call.args["text"])
    return f"Wrote contents to {call.args['path']}"


def _grep(session: Session, call: ToolCall) -> str:
    target = session.cli.home.shield(call.args["path"])
    paths = [f"{parent}/{name}" for parent, _, names in os.walk(target) for name in names]
    matches = call.details["matches"] = {}
    for path in sorted(paths) or [target]:
        if os.path.isfile(path) and session.permissions.decide("read", {"path": path}) == ALLOWED:
            lines = enumerate(read_text(path).splitlines(), 1)
            if hits := [hit for hit in lines if re.search(call.args["pattern"], hit[1])]:
                matches[os.path.relpath(path, session.workspace)] = hits
    return "\n".join(line for hits in matches.values() for _, line in hits)


def _shell(_session: Session, call: ToolCall) -> str:
    """Never really runs: the script gives the output."""
    if call.args.get("exit"):
        call.outcome = FAILED
    return str(call.args.get("stdout", "") + call.args.get("stderr", ""))


def _fetch(_session: Session, call: ToolCall) -> str:
    """Never really fetches: the script gives the page."""
    return str(call.args.get("text", ""))


def _report(_session: Session, call: ToolCall) -> str:
    """For tools that do nothing here: the script gives any reply."""
    return str(call.args.get("reply", ""))


def _find_tool(session: Session, call: ToolCall) -> str:
    tool = session.mcp_tool(call.args)
    if tool is None:
        pattern = f"{call.args['server']}|{call.args['tool']}"
        return compact({"mode": "search", "pattern": pattern, "matches": []})
    described = {key: tool[key] for key in ("description", "inputSchema") if key in tool}
    return compact({"tool": tool["name"]} | described)


def _mcp(session: Session, call: ToolCall) -> str:
    params = {"name": call.args["tool"], "arguments": call.args.get("args", {})}
    result = session.servers[call.args["server"]].request("tools/call", params)
    texts = [block["text"] for block in result.get("content", []) if "text" in block]
    call.details = {"texts": texts, "is_error": bool(result.get("isError"))}
    return "\n".join(texts)


TOOLS = {
    "read": _read,
    "write": _write,
    "grep": _grep,
    "shell": _shell,
    "fetch": _fetch,
    "todos": _report,
    "task": _report,
    "generate_image": _report,
    "find_tool": _find_tool,
    "mcp": _mcp,
}
