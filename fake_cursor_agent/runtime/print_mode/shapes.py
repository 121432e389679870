"""The `tool_call` object of print mode's events, for each tool and outcome. No I/O."""

import os

from .. import Json
from ..encoding import now_ms
from ..permissions import DENIED, READ_ONLY
from ..session import Session
from ..shell import CommandLine
from ..tools import FAILED, OK, REJECTED, ToolCall, question_of
from . import outputs

WIRE_NAMES = {
    "write": "edit",
    "fetch": "webFetch",
    "question": "askQuestion",
    "find_tool": "getMcpTools",
    "plan": "createPlan",
    "todos": "updateTodos",
    "generate_image": "generateImage",
}


class ToolShapes:
    def __init__(self, session: Session, request_id: str, sandbox: bool) -> None:
        self._session = session
        self._cli = session.cli
        self._request_id = request_id
        self._sandbox = sandbox

    def started(self, call: ToolCall) -> Json:
        return self._wrap(call, {"args": self.args(call), **self._description(call)})

    def completed(self, call: ToolCall) -> Json:
        if call.outcome == OK or (call.kind, call.outcome) == ("shell", FAILED):
            result = self._output(call)
            body = {"args": self.args(call), "result": result, **self._description(call)}
        elif call.kind == "question" or self._cli.quirk("refusals-keep-args"):
            body = {"args": self.args(call), "result": self._refusal(call)}
        else:
            body = {"result": self._refusal(call)}
        return self._wrap(call, body, completedAtMs=str(now_ms()))

    def _wrap(self, call: ToolCall, body: Json, **end: str) -> Json:
        wrapped: Json = {f"{WIRE_NAMES.get(call.kind, call.kind)}ToolCall": body}
        if self._cli.quirk("tool-call-times"):
            start = {"toolCallId": call.id, "startedAtMs": str(call.started_ms)}
            wrapped |= {"hookAdditionalContexts": [], **start, **end}
        return wrapped

    def _description(self, call: ToolCall) -> Json:
        if call.kind == "shell":
            return self._for_this_build({"description": f"Run {call.args['command']}"})
        return {"description": f"Call {call.args['tool']}"} if call.kind == "mcp" else {}

    def _for_this_build(self, fields: Json) -> Json:
        for key in self._cli.quirk("shell-lacks"):
            fields.pop(key, None)
        return fields

    def args(self, call: ToolCall) -> Json:
        args, own_id = call.args, {"toolCallId": call.id}
        if call.kind == "read":
            return {"path": args["path"]}
        if call.kind == "write":
            return {"path": args["path"], "streamContent": args["text"]}
        if call.kind == "shell":
            return self._shell_args(call)
        if call.kind == "fetch":
            return {"url": args["url"], **own_id}
        if call.kind == "grep":
            flags = {"caseInsensitive": False, "multiline": False}
            return {**self._search(call), **flags, **own_id, "offset": 0}
        if call.kind == "question":
            return {**question_of(call), "runAsync": False, "asyncOriginalToolCallId": ""}
        if call.kind == "plan":
            return {"plan": args["text"], "name": args["name"]}
        if call.kind in ("todos", "task", "generate_image"):
            return args
        if call.kind == "find_tool" and self._session.mcp_tool(args):
            return {"server": args["server"], "toolName": args["tool"], **own_id}
        if call.kind == "find_tool":
            return {"pattern": f"{args['server']}|{args['tool']}", **own_id}
        return {
            "name": f"{args['server']}-{args['tool']}",
            "args": args.get("args", {}),
            **own_id,
            "providerIdentifier": args["server"],
            "toolName": args["tool"],
            "smartModeApprovalOnly": False,
            "skipApproval": False,
            "serverIdentifier": args["server"],
            "symbolicPathArguments": [],
            "argumentsRepaired": False,
            "refuseSavedSecrets": False,
        }

    def _search(self, call: ToolCall) -> Json:
        path = os.path.relpath(call.args["path"], self._session.workspace)
        return {"pattern": call.args["pattern"], "path": path}

    def _shell_args(self, call: ToolCall) -> Json:
        line = CommandLine(call.args["command"])
        parsed = {
            "parsingFailed": False,
            "executableCommands": [
                {"name": words[0], "args": list(map(_word, words[1:])), "fullText": " ".join(words)}
                for words in line.commands
            ],
            "hasRedirects": bool(line.redirects),
            "hasCommandSubstitution": line.has_substitution,
            "redirects": [],
        }
        sandbox = {
            "type": "TYPE_WORKSPACE_READWRITE",
            "networkAccess": False,
            "additionalReadwritePaths": [self._session.workspace],
            "additionalReadonlyPaths": [],
            "enableSharedBuildCache": True,
            "readBoundary": "READ_BOUNDARY_MODE_UNSPECIFIED",
            "additionalReadPaths": [],
        }
        args = {
            "command": call.args["command"],
            "workingDirectory": "",
            "timeout": 30000,
            "toolCallId": call.id,
            "simpleCommands": [words[0] for words in line.commands],
            "hasInputRedirect": any("<" in redirect for redirect in line.redirects),
            "hasOutputRedirect": any(">" in redirect for redirect in line.redirects),
            "parsingResult": self._for_this_build(parsed),
            **({"requestedSandboxPolicy": sandbox} if self._sandbox else {}),
            "fileOutputThresholdBytes": self._cli.quirk("shell-output-threshold"),
            "isBackground": False,
            "skipApproval": False,
            "timeoutBehavior": "TIMEOUT_BEHAVIOR_BACKGROUND",
            "hardTimeout": 86400000,
            **self._description(call),
            "closeStdin": self._cli.quirk("shell-closes-stdin"),
            "conversationId": self._session.chat.id,
            "adminCommandDenylist": [],
            "requestId": self._request_id,
        }
        return self._for_this_build(args)

    def _output(self, call: ToolCall) -> Json:
        if call.kind == "shell":
            is_background = call.args.get("background", False)
            key = "success" if call.outcome == OK else "failure"
            return {
                key: self._for_this_build(outputs.shell_output(call)),
                "isBackground": is_background,
            }
        if call.kind == "read":
            output = outputs.read_output(call)
        elif call.kind == "write":
            output = outputs.edit_output(call, self._cli.quirk("unified-diff"))
        elif call.kind == "grep":
            found = {self._session.workspace: {"content": outputs.grep_content(call)}}
            output = {**self._search(call), "outputMode": "content", "workspaceResults": found}
        elif call.kind == "fetch":
            output = {"url": call.args["url"], "markdown": call.text}
        elif call.kind == "mcp":
            blocks = [{"text": {"text": text}} for text in call.details["texts"]]
            output = {
                "content": blocks,
                "isError": call.details["is_error"],
                "systemReminders": [],
            }
        else:
            output = {"content": call.text}
        return {"success": output}

    def _refusal(self, call: ToolCall) -> Json:
        message, args = self._cli.message, call.args
        read_only = {"isReadonly": call.outcome == READ_ONLY}

        def blocked(key: str, **values: str) -> Json:
            return {
                "error": message(key if call.outcome == DENIED else "read-only", **values),
                **read_only,
            }

        if call.kind in ("read", "grep"):
            return {"error": {"errorMessage": call.text or message("read-denied")}}
        if call.outcome == FAILED:
            return {"error": {"error": call.text}}
        is_rejected = call.outcome == REJECTED
        if call.kind == "shell":
            place = {"command": args["command"], "workingDirectory": self._session.workspace}
            if is_rejected:
                return {"rejected": {**place, "reason": call.text, **read_only}}
            return {"permissionDenied": {**place, **blocked("shell-denied")}}
        if call.kind == "write" and is_rejected:
            return {"rejected": {"path": args["path"], "reason": call.text}}
        if call.kind == "write":
            denial = blocked("write-denied", path=args["path"])
            return {"writePermissionDenied": {"path": args["path"], **denial}}
        if call.kind == "mcp":
            tool = f"{args['server']}-{args['tool']}"
            if is_rejected:
                return {
                    "rejected": {
                        "reason": call.text or message("mcp-rejected", tool=tool),
                        **read_only,
                    }
                }
            return {"permissionDenied": blocked("mcp-denied", tool=tool)}
        return {"rejected": {"reason": call.text or message("fetch-rejected")}}


def _word(word: str) -> Json:
    kind = "number" if word.isdigit() else "string" if word[0] in "\"'" else "word"
    return {"type": kind, "value": word}
