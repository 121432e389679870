"""A shell command. It never really runs: the script gives the output."""

import os

from .. import Json, now_ms
from ..settings import UserSettings
from ..shell_syntax import CommandLine
from ..turn import Turn
from . import FAILED, OK, REJECTED, ToolCall, acp_text, taken, unless_empty

USUAL_WAIT_MS = 30000
# What is shown of an output that is too long.
ELISION = ("output_head", "output_tail", "elided_chars")
# Above the largest that any system gives out, so a host that signals it ends nothing.
NO_SUCH_PID = 2**22 + 1


class Call(ToolCall):
    short_form = "command"
    rule = "Shell"
    print_name = "shellToolCall"
    acp_title, acp_kind, acp_input = "Terminal", "execute", "first"

    def __init__(self, turn: Turn, step: str, args: Json) -> None:
        super().__init__(turn, step, args)
        self._line = CommandLine(args["command"])
        self.is_sandboxed = self.session.permissions.sandboxes and not args.get("outside_sandbox")
        if args.get("still_running"):
            self.args.setdefault("shell_id", 100000 + int.from_bytes(os.urandom(2), "big"))

    def subjects(self) -> list[str]:
        return [f"{words[0]}:{' '.join(words[1:])}" for words in self._line.commands]

    def hook_input(self) -> Json:
        return {"command": self.args["command"]}

    def own_hooks(self) -> list[tuple[str, str, Json]]:
        place = {"cwd": self.session.workspace, "sandbox": self.is_sandboxed}
        return [("beforeShellExecution", self.args["command"], self.hook_input() | place)]

    def run(self) -> str:
        if self.args.get("exit"):
            self.outcome = FAILED
        return "".join(self._streams().values())

    def has_run(self) -> bool:
        return self.outcome in (OK, FAILED) and "error" not in self.args

    def _streams(self) -> Json:
        return {name: self.args.get(name, "") for name in ("stdout", "stderr")}

    def _place(self) -> Json:
        return {"command": self.args["command"], "workingDirectory": self.args.get("folder", "")}

    def print_description(self) -> Json:
        description = self.args.get("description", f"Run {self.args['command']}")
        return {} if description is None else self.for_this_build({"description": description})

    def print_args(self) -> Json:
        line = self._line
        sandbox = {
            "type": "TYPE_WORKSPACE_READWRITE",
            "networkAccess": False,
            "additionalReadwritePaths": [self.session.workspace],
            "additionalReadonlyPaths": [],
            "enableSharedBuildCache": True,
            "readBoundary": "READ_BOUNDARY_MODE_UNSPECIFIED",
            "additionalReadPaths": [],
        }
        policy = self.args.get("sandbox_policy", self.is_sandboxed and sandbox)
        args = {
            **self._place(),
            "timeout": self.args.get("timeout", USUAL_WAIT_MS),
            "toolCallId": self.id,
            "simpleCommands": line.programs,
            "hasInputRedirect": line.redirects_with("<"),
            "hasOutputRedirect": line.redirects_with(">"),
            "parsingResult": self.for_this_build(line.parsing_result()),
            **unless_empty(requestedSandboxPolicy=policy),
            "fileOutputThresholdBytes": self.cli.quirk("shell-output-threshold"),
            "isBackground": False,
            "skipApproval": False,
            "timeoutBehavior": "TIMEOUT_BEHAVIOR_BACKGROUND",
            "hardTimeout": 86400000,
            **self.print_description(),
            "closeStdin": self.cli.quirk("shell-closes-stdin"),
            "conversationId": self.session.chat.id,
            "adminCommandDenylist": [],
            "requestId": self.session.request_id,
        }
        if self.args.get("background"):
            del args["fileOutputThresholdBytes"], args["hardTimeout"]
            args |= {"isBackground": True, "timeoutBehavior": "TIMEOUT_BEHAVIOR_UNSPECIFIED"}
        return self.for_this_build(args)

    def print_result(self) -> Json:
        if self.has_run():
            return {
                "success" if self.outcome == OK else "failure": self.for_this_build(self._output()),
                "isBackground": self.args.get("background", False),
            }
        place = self._place()
        place["workingDirectory"] = place["workingDirectory"] or self.session.workspace
        if self.outcome == FAILED:
            return {"spawnError": place | {"error": self.text}}
        if self.outcome == REJECTED:
            return {"rejected": {**place, "reason": self.text, "isReadonly": False}}
        return {"permissionDenied": place | self.print_denial("shell-denied")}

    def _output(self) -> Json:
        """A command that outlives its wait is shown as a success, with exit code 0."""
        elapsed = now_ms() - self.started_ms
        output = {
            **self._place(),
            "exitCode": self.args.get("exit", 0),
            "signal": self.args.get("signal", ""),
            **self._streams(),
            "executionTime": elapsed,
            **self.given("output_location", "shell_id"),
            "interleavedOutput": self.text,
        }
        if self.args.get("still_running"):
            wait = {"pid": NO_SUCH_PID, "msToWait": self.args.get("timeout", USUAL_WAIT_MS)}
            return output | wait | {"backgroundReason": "SHELL_BACKGROUND_REASON_TIMEOUT"}
        if self.outcome == FAILED:
            output |= self.given("abort_reason") | {"aborted": "abort_reason" in self.args}
        return output | {"localExecutionTimeMs": elapsed} | self.given(*ELISION)

    def acp_refinement(self) -> Json:
        return {"title": f"`{self.args['command']}`", "rawInput": self.given("command")}

    def acp_permission(self, asked_before: int) -> Json:
        return acp_text(f"Not in allowlist: {', '.join(sorted(set(self._line.programs)))}")

    def acp_success(self) -> Json:
        return {"rawOutput": {"exitCode": self.args.get("exit", 0), **self._streams()}}

    def allow_always(self) -> None:
        for program in dict.fromkeys(self._line.programs):
            UserSettings(self.cli).allow(f"Shell({program})")
            self.session.permissions.allow(f"Shell({program})")

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        step = {"command": args.get("command", result.get("command", ""))}
        if "description" in args or "hardTimeout" in args:  # Older builds never have one.
            step["description"] = args.get("description")
        if args.get("timeout", USUAL_WAIT_MS) != USUAL_WAIT_MS:
            step["timeout"] = args["timeout"]
        step |= unless_empty(
            folder=args.get("workingDirectory"),
            sandbox_policy=args.get("requestedSandboxPolicy"),
            **taken(result, "stdout", "stderr", "signal"),
            exit=result.get("exitCode"),
            background=args.get("isBackground", result.get("isBackground")),
            still_running="backgroundReason" in result,
        )
        return step | taken(result, "shell_id", "output_location", "abort_reason", *ELISION)
