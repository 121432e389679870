"""The `tool_call` object of print mode's events, for each tool and outcome. No I/O."""

import os

from .. import Json
from ..encoding import now_ms
from ..permissions import DENIED, READ_ONLY
from ..session import Session
from ..shell import CommandLine
from ..tools import FAILED, OK, REJECTED, ToolCall, question_of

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
        match call.kind:
            case "read":
                return {"path": args["path"]}
            case "write":
                return {"path": args["path"], "streamContent": args["text"]}
            case "shell":
                return self._shell_args(call)
            case "fetch":
                return {"url": args["url"], **own_id}
            case "grep":
                flags = {"caseInsensitive": False, "multiline": False}
                return {**self._search(call), **flags, **own_id, "offset": 0}
            case "question":
                return {**question_of(call), "runAsync": False, "asyncOriginalToolCallId": ""}
            case "plan":
                return {"plan": args["text"], "name": args["name"]}
            case "todos" | "task" | "generate_image":
                return args
            case "find_tool" if self._session.mcp_tool(args):
                return {"server": args["server"], "toolName": args["tool"], **own_id}
            case "find_tool":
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
        match call.kind:
            case "shell":
                is_background = call.args.get("background", False)
                key = "success" if call.outcome == OK else "failure"
                return {
                    key: self._for_this_build(_shell_output(call)),
                    "isBackground": is_background,
                }
            case "read":
                output = _read_output(call)
            case "write":
                output = _edit_output(call, self._cli.quirk("unified-diff"))
            case "grep":
                found = {self._session.workspace: {"content": _grep_content(call)}}
                output = {**self._search(call), "outputMode": "content", "workspaceResults": found}
            case "fetch":
                output = {"url": call.args["url"], "markdown": call.text}
            case "mcp":
                blocks = [{"text": {"text": text}} for text in call.details["texts"]]
                output = {
                    "content": blocks,
                    "isError": call.details["is_error"],
                    "systemReminders": [],
                }
            case _:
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
        match call.kind:
            case "shell":
                place = {"command": args["command"], "workingDirectory": self._session.workspace}
                if is_rejected:
                    return {"rejected": {**place, "reason": call.text, **read_only}}
                return {"permissionDenied": {**place, **blocked("shell-denied")}}
            case "write" if is_rejected:
                return {"rejected": {"path": args["path"], "reason": call.text}}
            case "write":
                denial = blocked("write-denied", path=args["path"])
                return {"writePermissionDenied": {"path": args["path"], **denial}}
            case "mcp":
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


def _shell_output(call: ToolCall) -> Json:
    elapsed = now_ms() - call.started_ms
    return {
        "command": call.args["command"],
        "workingDirectory": "",
        "exitCode": call.args.get("exit", 0),
        "signal": "",
        "stdout": call.args.get("stdout", ""),
        "stderr": call.args.get("stderr", ""),
        "executionTime": elapsed,
        "interleavedOutput": call.text,
        "localExecutionTimeMs": elapsed,
    }


def _read_output(call: ToolCall) -> Json:
    lines = call.text.count("\n") + 1
    return {
        "content": call.text,
        "isEmpty": not call.text,
        "exceededLimit": False,
        "totalLines": lines,
        "fileSize": len(call.text.encode()),
        "path": call.args["path"],
        "readRange": {"startLine": 1, "endLine": lines},
        "relatedCursorRulePaths": [],
        "relatedCursorRules": [],
    }


def _edit_output(call: ToolCall, is_unified: bool) -> Json:
    from difflib import unified_diff

    path, before, after = call.args["path"], call.details["before"], call.args["text"]
    # Older builds count a new file as one empty line that was removed.
    old_lines = (before or "").splitlines() or ([] if is_unified else [""])
    old_name = "/dev/null" if before is None else f"a/{path}"
    diff = list(unified_diff(old_lines, after.splitlines(), old_name, f"b/{path}", lineterm=""))
    changes = [line for line in diff[2:] if not line.startswith("@@")]
    return {
        "path": path,
        "linesAdded": sum(line.startswith("+") for line in changes),
        "linesRemoved": sum(line.startswith("-") for line in changes),
        "diffString": "\n".join(diff if is_unified else changes).replace("@@ -0,0", "@@ -1,0", 1),
        **({} if before is None else {"beforeFullFileContent": before}),
        "afterFullFileContent": after,
        "message": call.text,
    }


def _grep_content(call: ToolCall) -> Json:
    plain = {"contentTruncated": False, "isContextLine": False}
    files = [
        {"file": name, "matches": [{"lineNumber": n, "content": line, **plain} for n, line in hits]}
        for name, hits in call.details["matches"].items()
    ]
    total = sum(map(len, call.details["matches"].values()))
    return {
        "matches": files,
        "totalLines": total,
        "totalMatchedLines": total,
        "clientTruncated": False,
        "ripgrepTruncated": False,
    }
