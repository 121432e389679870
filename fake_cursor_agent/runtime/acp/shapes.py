"""What each tool looks like in ACP's updates and requests. No I/O."""

from __future__ import annotations

from .. import Json
from ..encoding import compact, new_uuid, now_ms
from ..shell import CommandLine
from ..tools import FAILED, OK, ToolCall

PERMISSION_OPTIONS = [
    {"optionId": "allow-once", "name": "Allow once", "kind": "allow_once"},
    {"optionId": "allow-always", "name": "Allow always", "kind": "allow_always"},
    {"optionId": "reject-once", "name": "Reject", "kind": "reject_once"},
]
# The first title and the kind. The input of most is not known yet when they are announced.
ANNOUNCED = {
    "read": ("Read File", "read"),
    "write": ("Edit File", "edit"),
    "grep": ("grep", "search"),
    "fetch": ("Web Fetch", "fetch"),
    "mcp": ("MCP: tool", "other"),
    "question": ("Ask Question", "other"),
    "todos": ("Update TODOs", "other"),
    "generate_image": ("Generate Image", "other"),
}


def announcement(call: ToolCall) -> Json:
    given: Json = {}
    if call.kind == "shell":
        title, kind, given = (
            f"`{call.args['command']}`",
            "execute",
            {"command": call.args["command"]},
        )
    elif call.kind == "task":
        title, kind, given = "Task: Subagent task", "other", {"_toolName": "task"}
    elif call.kind == "plan":
        title, kind = f"Create Plan: {call.args['name']}", "other"
    else:
        title, kind = ANNOUNCED[call.kind]
    return {"title": title, "kind": kind, "status": "pending", "rawInput": given}


def refinement(call: ToolCall) -> Json:
    if call.kind not in ("read", "write"):
        return {}
    path = call.args["path"]
    title = f"{'Read' if call.kind == 'read' else 'Edit'} `{path}`"
    return {"title": title, "rawInput": {"path": path}, "locations": [{"path": path}]}


def completion(call: ToolCall) -> Json:
    """Every call ends `completed`, and one that was refused simply has no output."""
    if call.kind == "shell" and call.outcome in (OK, FAILED):
        streams = {name: call.args.get(name, "") for name in ("stdout", "stderr")}
        return {"rawOutput": {"exitCode": call.args.get("exit", 0), **streams}}
    if call.outcome == FAILED or call.details.get("is_error"):
        return {"rawOutput": {"error": call.text}}
    if call.outcome != OK:
        return {"rawOutput": {"rejected": True}} if call.kind == "mcp" else {}
    if call.kind == "read":
        return {"rawOutput": {"content": call.text}}
    if call.kind == "write":
        path, old, new = call.args["path"], call.details["before"], call.args["text"]
        if old is None:  # The real CLI mangles a unified diff's header into the texts.
            old, new = "-- /dev/null", f"++ b/{path}\n" + new.removesuffix("\n")
        return {"content": [{"type": "diff", "path": path, "oldText": old, "newText": new}]}
    if call.kind == "grep":
        total = sum(map(len, call.details["matches"].values()))
        return {"rawOutput": {"totalMatches": total, "truncated": False}}
    if call.kind == "task":
        return {"rawOutput": {"durationMs": now_ms() - call.started_ms, "isBackground": False}}
    return {"rawOutput": {"success": True}}


def program(call: ToolCall) -> str:
    commands = CommandLine(call.args["command"]).commands
    return commands[0][0] if commands else ""


def permission_subject(call: ToolCall, fetches: int) -> Json:
    shown = announcement(call) | refinement(call)
    subject = {"toolCallId": call.id, **{key: shown[key] for key in ("title", "kind", "status")}}
    if call.kind == "fetch":  # Its id matches no tool call.
        return subject | {
            "toolCallId": f"web_fetch_{fetches}",
            "title": f"Fetch {call.args['url']}",
        }
    if call.kind == "shell":
        text = f"Not in allowlist: {program(call)}"
    elif call.kind == "mcp":
        subject["title"] = f"{call.args['server']}-{call.args['tool']}: {call.args['tool']}"
        text = f"```json\n{compact(call.args.get('args', {}))}\n```"
    else:
        return subject
    return subject | {"content": [{"type": "content", "content": {"type": "text", "text": text}}]}


def afterword(call: ToolCall, subagent_type: object) -> tuple[str, Json] | None:
    """A `cursor/*` request that follows a finished call, and whose answer is ignored."""
    own_id = {"toolCallId": call.id}
    if call.kind == "task":
        task = {key: call.args[key] for key in ("description", "prompt")}
        run = {
            "model": "default",
            "agentId": new_uuid(),
            "durationMs": now_ms() - call.started_ms,
        }
        return "cursor/task", {**own_id, **task, "subagentType": subagent_type, **run}
    if call.kind == "todos":
        return "cursor/update_todos", {**own_id, "todos": call.args["todos"], "merge": False}
    if call.kind == "generate_image":
        return "cursor/generate_image", {**own_id, **call.args}
    return None
