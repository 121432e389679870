"""The model's tools. Each file here is named for its step, and has a `ToolCall` named `Call`.

A file is imported only when a script uses its step. It also reads its own shapes back, so that a
recorded call can become a step.
"""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module

from .. import LOWER, TYPE_CHECKING, Json, Unsupported, new_uuid, now_ms, random_text
from ..permissions import READ_ONLY

if TYPE_CHECKING:
    from typing import Any

    from ..turn import Turn

OK, FAILED, REJECTED = "ok", "failed", "rejected"
MIXED = LOWER + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@cache
def tool_steps() -> list[str]:
    names = os.listdir(os.path.dirname(__file__))
    return [name[:-3] for name in names if name.endswith(".py") and name[0].isalpha()]


def tool_class(step: str) -> type[ToolCall]:
    if step not in tool_steps():
        raise Unsupported(f"there is no step named {step!r}")
    found: type[ToolCall] = import_module(f"{__name__}.{step}").Call
    return found


class ToolCall:
    """The defaults are those of a tool that needs no permission, and only shows its call."""

    short_form = ""  # The argument that a step's bare text or list stands for.
    patterns: tuple[str, ...] = ()  # The arguments that must be regular expressions.
    rule = ""  # The kind of allow or deny rule that governs it, such as `Read`.
    hook_name = ""  # Its name in hooks, if that does not follow from `print_name`.
    is_sandboxed = False  # If it is, it needs no approval.
    print_name: str  # Its key in print mode's `tool_call`.
    error_keys: tuple[str, ...] = ()  # The arguments that print mode repeats in a failure.
    acp_title: str | None  # With None, an ACP client sees nothing of it.
    acp_kind = "other"
    acp_name = ""  # The `_toolName` in its input, which tools of Cursor's own have.
    acp_input = "never"  # When an ACP client learns the input: `first`, `later` or `never`.

    def __init__(self, turn: Turn, step: str, args: Json) -> None:
        self.turn = turn
        self.session = turn.session
        self.cli = turn.cli
        self.step = step
        self.args = dict(args)
        self.is_scripted = is_scripted(args)
        if args.get("path"):
            self.args["path"] = os.path.normpath(os.path.join(turn.session.workspace, args["path"]))
        model = turn.session.model
        style = self.cli.quirk("auto-call-ids") if model == "auto" else model
        self.id = _call_id(style, len(turn.calls))
        self.started_ms = now_ms()
        self.outcome = OK  # Or FAILED, REJECTED, or DENIED or READ_ONLY from the permissions.
        self.text = ""  # What the model gets back.
        self.attached: list[str] = []  # What else the model sees because of the call.

    @classmethod
    def long_form(cls, value: Any) -> Json:
        """The arguments of a step that fits the schema. ValueError refuses the script."""
        return dict(value) if isinstance(value, dict) else {cls.short_form: value}

    @classmethod
    def steps_for(cls, turn: Turn, step: str, args: Json) -> list[tuple[str, Json]]:
        """The calls that a step stands for, one after another."""
        return [(step, args)]

    @property
    def is_rejected(self) -> bool:
        return self.outcome == REJECTED

    def given(self, *keys: str) -> Json:
        """Those of these optional arguments that the step has, under the CLI's names."""
        return {_camel_case(key): self.args[key] for key in keys if key in self.args}

    # Its permission.

    def subjects(self) -> list[str]:
        """What the patterns of its rules are held against."""
        return [self.args["path"] or self.session.workspace] if "path" in self.args else []

    def name_in_hooks(self) -> str:
        name = self.print_name.removesuffix("ToolCall")
        return self.hook_name or name[:1].upper() + name[1:]

    def hook_input(self) -> Json:
        return {"file_path": self.subjects()[0]} if "path" in self.args else self.given("url")

    def own_hooks(self) -> list[tuple[str, str, Json]]:
        """Those after `preToolUse`: the event, what a matcher searches, and the hook's input."""
        return []

    # Its effect.

    def run(self) -> str:
        """Gives the text. OSError or McpError fails the call."""
        return ""

    def end_as_scripted(self) -> None:
        """The step says what became of the call, so `run` must touch nothing."""
        self.outcome = self.args.get("outcome", FAILED)
        if not self.turn.wire.confirms(self):
            self.outcome = REJECTED
        elif "error" in self.args:
            self.text = self.args["error"]
        elif self.outcome in (OK, FAILED):
            self.text = self.run()

    def reject(self, reason: str = "") -> str:
        self.outcome = REJECTED
        return reason

    def has_run(self) -> bool:
        """Whether there is output to show, in place of an error."""
        return self.outcome == OK

    # Print mode. Keys are written in their recorded order.

    def for_this_build(self, fields: Json) -> Json:
        """For a tool that has a quirk named `<step>-lacks`."""
        lacking = self.cli.quirk(f"{self.step}-lacks")
        return {key: fields[key] for key in fields if key not in lacking}

    def print_args(self) -> Json:
        raise NotImplementedError

    def print_description(self) -> Json:
        return {}

    def print_success(self) -> Json:
        return {"content": self.text}

    def print_refusal(self) -> Json:
        return {"rejected": {"reason": self.text}}

    def print_denial(self, message: str, **values: str) -> Json:
        is_read_only = self.outcome == READ_ONLY
        error = self.cli.message("read-only" if is_read_only else message, **values)
        return {"error": self.args.get("error", error), "isReadonly": is_read_only}

    def print_failure(self) -> Json:
        return {"error": {**self.given(*self.error_keys), "error": self.text}}

    def print_result(self) -> Json:
        if self.outcome == OK:
            return {"success": self.print_success()}
        return self.print_failure() if self.outcome == FAILED else self.print_refusal()

    def print_keeps_args(self) -> bool:
        return self.has_run() or self.args.get("keeps_args", self.cli.quirk("refusals-keep-args"))

    def print_before_start(self) -> bool:
        """Sends any events that come ahead of `started`, and says whether that follows."""
        return True

    def print_approval(self, *, is_approved: bool) -> None:
        """Sends any events that show the CLI deciding, for want of a user to ask."""

    # ACP.

    def acp_announcement(self) -> Json:
        """What is known before the input is."""
        head = {"title": self.acp_title, "kind": self.acp_kind, "status": "pending"}
        return head | {"rawInput": unless_empty(_toolName=self.acp_name)}

    def acp_refinement(self) -> Json:
        """What the input adds."""
        return {}

    def acp_permission(self, asked_before: int) -> Json:
        """How a request for permission differs from the updates. The count is for this tool."""
        return {}

    def acp_success(self) -> Json:
        return {"rawOutput": {"success": True}}

    def acp_result(self) -> Json:
        """Every call ends `completed`, and one that was refused simply has no output."""
        if self.has_run():
            return self.acp_success()
        return {"rawOutput": {"error": self.text}} if self.outcome == FAILED else {}

    def acp_follow_up(self) -> tuple[str, Json] | None:
        """A `cursor/*` request that follows the call, and whose answer is ignored."""
        return None

    def allow_always(self) -> None:
        """Stores the rule that this answer from the client stands for."""

    # The way back, from a recorded call to the arguments of its step.

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        """`result` is what stands under the name of the outcome."""
        raise NotImplementedError

    @classmethod
    def from_acp(cls, given: Json, output: Json) -> Json:
        """`given` is the input, with any `cursor/*` request's. `output` includes any diff."""
        return cls.from_print(given, output)


class SearchCall(ToolCall):
    """Looks through a folder, by default the workspace. A `path` of None is not shown."""

    short_form = "pattern"
    rule, hook_name = "Read", "Grep"
    acp_kind = "search"

    @classmethod
    def long_form(cls, value: object) -> Json:
        return {"path": ".", **super().long_form(value)}

    def readable_files(self) -> list[str]:
        target = self.cli.home.shield(self.subjects()[0])
        paths = [f"{parent}/{name}" for parent, _, names in os.walk(target) for name in names]
        files = filter(os.path.isfile, sorted(paths) or [target])
        return list(filter(self.session.permissions.may_read, files))

    def print_refusal(self) -> Json:
        return {"error": {"error": self.text or self.cli.message("read-denied")}}


def _call_id(model: str, number: int) -> str:
    """Its form depends on who serves the model. Two forms hold a newline."""
    if model.startswith("composer"):
        return f"tool_{new_uuid()[:-1]}"
    if model.startswith(("claude", "sonnet", "opus")):
        return f"toolu_bdrk_01{random_text(22, MIXED)}"
    if model.startswith("gpt"):
        return f"call_{random_text(24, MIXED)}\nfc_{os.urandom(25).hex()}"
    return f"call-{new_uuid()}-{number}\nfc_{new_uuid()}_0"


def is_scripted(args: Json) -> bool:
    return "outcome" in args or "error" in args


def taken(recorded: Json, *keys: str) -> Json:
    """The reverse of `ToolCall.given`."""
    return {key: recorded[_camel_case(key)] for key in keys if _camel_case(key) in recorded}


def unless_empty(**values: object) -> Json:
    return {key: value for key, value in values.items() if value}


def _camel_case(key: str) -> str:
    first, *others = key.split("_")
    return first + "".join(map(str.title, others))


def acp_text(text: str) -> Json:
    return {"content": [{"type": "content", "content": {"type": "text", "text": text}}]}


def acp_file(verb: str, path: str) -> Json:
    return {"title": f"{verb} `{path}`", "rawInput": {"path": path}, "locations": [{"path": path}]}
