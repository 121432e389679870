"""Runs the hooks that can stop a tool call."""

from __future__ import annotations

import os

from . import Json
from .encoding import compact, read_object
from .home import Home
from .quick import parse_json, re

TOOL_NAMES = {"shell": "Shell", "read": "Read", "write": "Write", "grep": "Grep", "task": "Task"}
OWN_EVENTS = {
    "shell": "beforeShellExecution",
    "read": "beforeReadFile",
    "mcp": "beforeMCPExecution",
}


class Hooks:
    """The project's and the user's all run, and any denial wins. A bad file is ignored."""

    def __init__(self, home: Home, workspace: str) -> None:
        self._workspace = workspace
        self._files: list[tuple[str, Json]] = []
        for root, folder in ((workspace, workspace), (home.root, home.dot_cursor(home.root))):
            path = home.dot_cursor(root, "hooks.json")
            if os.path.islink(path) or not os.path.isfile(path):
                continue
            try:
                self._files.append((folder, _usable(read_object(path)["hooks"])))
            except (OSError, ValueError, KeyError, TypeError, AttributeError, re.error):
                continue

    def objection(self, kind: str, args: Json) -> str | None:
        tool = f"MCP:{args['tool']}" if kind == "mcp" else TOOL_NAMES.get(kind)
        if not (tool and self._files):
            return None
        given = {
            "file_path" if key == "path" else key: args[key]
            for key in ("path", "command")
            if key in args
        }
        events = {"preToolUse": {"tool_name": tool, "tool_input": given}}
        if kind in OWN_EVENTS:
            events[OWN_EVENTS[kind]] = (
                {"tool_name": tool, "tool_input": given} if kind == "mcp" else given
            )
        for event, payload in events.items():
            subject = args["command"] if event == "beforeShellExecution" else tool
            message = {**payload, "hook_event_name": event, "workspace_roots": [self._workspace]}
            for folder, hooks in self._files:
                for hook in hooks.get(event, ()):
                    why = _run(hook, folder, message) if hook["matcher"].search(subject) else None
                    if why is not None:
                        return why
        return None


def _usable(hooks: Json) -> Json:
    return {
        event: [
            {
                **hook,
                "command": str(hook["command"]),
                "matcher": re.compile(hook.get("matcher", "")),
                "timeout": float(hook.get("timeout", 60)),
            }
            for hook in hooks[event]
            if "command" in hook
        ]
        for event in ("preToolUse", *OWN_EVENTS.values())
        if event in hooks
    }


def _run(hook: Json, folder: str, message: Json) -> str | None:
    """Exit status 2 denies. Any other failure allows, unless the hook is `failClosed`."""
    import subprocess

    try:
        done = subprocess.run(
            hook["command"],
            shell=True,
            cwd=folder,
            input=compact(message),
            capture_output=True,
            encoding="utf-8",
            timeout=hook["timeout"],
        )
        if done.returncode == 2:
            return done.stderr.strip()
        done.check_returncode()
        answer = parse_json(done.stdout)
        return str(answer.get("agent_message", "")) if answer.get("permission") == "deny" else None
    except (subprocess.SubprocessError, OSError, ValueError, AttributeError) as error:
        return f"the hook failed: {type(error).__name__}" if hook.get("failClosed") else None
