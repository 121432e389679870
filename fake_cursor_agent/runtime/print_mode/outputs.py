"""What a call that ran reports in print mode, for tools with more than text to tell. No I/O."""

from .. import Json
from ..encoding import now_ms
from ..tools import ToolCall


def shell_output(call: ToolCall) -> Json:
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


def read_output(call: ToolCall) -> Json:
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


def edit_output(call: ToolCall, is_unified: bool) -> Json:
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


def grep_content(call: ToolCall) -> Json:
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
