"""Turns a script, as users write it, into the one form that the runtime reads."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Union

from .documents import LARGEST_FILE, Document, decoded, load, validated
from .folding import Place
from .runtime.tools import OK, is_scripted, tool_class, tool_steps

Script = Union[Mapping[str, Any], Path, str, None]

# The key that a short form stands for, in steps that are not tools.
SHORT_FORMS = {"fs_read": "path", "refuse": "message"}


def compile_script(script: Script) -> dict[str, Any]:
    """`script` is the data itself, or the path of a YAML or JSON file."""
    if isinstance(script, (Path, str)):
        return compile_document(load(Path(script), "script"), Path(script).parent)
    return compile_document(validated(Document("script", dict(script or {})), "script"), Path())


def compile_document(document: Document, folder: Path) -> dict[str, Any]:
    compiled = dict(document.data)
    for index, turn in enumerate(compiled.get("turns", [])):
        if "retries" in turn and "when" not in turn:
            cause = "needs 'when', since a turn without it serves only one prompt"
            raise document.error(("turns", index, "retries"), cause)
        compile_turn(document, ("turns", index), turn, folder)
    return compiled


def compile_turn(document: Document, place: Place, turn: dict[str, Any], folder: Path) -> None:
    """Replaces the steps of each of its attempts."""
    turn["steps"] = compile_steps(document, (*place, "steps"), turn.get("steps", []), folder)
    _check_open_calls(document, (*place, "steps"), turn["steps"])
    for index, retry in enumerate(turn.get("retries", ())):
        compile_turn(document, (*place, "retries", index), retry, folder)


def compile_steps(document: Document, place: Place, steps: list[Any], folder: Path) -> list[Any]:
    """Gives a `[name, value]` pair for each step."""
    compiled, tools = [], tool_steps()
    for index, step in enumerate(steps):
        value: Any
        if isinstance(step, dict) and len(step) != 1:  # A portable folder has no validator.
            raise document.error((*place, index), "give each step its own item in the list")
        [(name, value)] = step.items() if isinstance(step, dict) else [(step, None)]
        here = (*place, index, name)
        if name in SHORT_FORMS and isinstance(value, str):
            value = {SHORT_FORMS[name]: value}
        if name in ("say", "think") and isinstance(value, dict):
            value = value["pieces"]
        elif name == "recall":
            document.check_pattern(here, value)
        elif name == "refuse" and ("message" in value) == ("text" in value):
            raise document.error(here, "give either 'message' or 'text'")
        elif name in tools:
            value = _tool_arguments(document, here, name, value)
        elif name == "parallel":
            value = compile_steps(document, here, value, folder)
        elif name == "replay":
            value = _recorded_lines(document, here, folder / value)
        compiled.append([name, value])
    return compiled


def _check_open_calls(document: Document, place: Place, steps: list[Any]) -> None:
    names, tools = set(), tool_steps()
    for index, (step, value) in enumerate(steps):
        for inner, args in value if step == "parallel" else [(step, value)]:
            if inner in tools and "leave_open" in args:
                if args["leave_open"] in names:
                    raise document.error((*place, index), "another open call has this name")
                names.add(args["leave_open"])
        if step in ("complete", "repeat_start") and value not in names:
            cause = f"no call named '{value}' is open; give an earlier one 'leave_open: {value}'"
            raise document.error((*place, index, step), cause)
        if step == "complete":
            names.remove(value)


def _tool_arguments(document: Document, place: Place, step: str, value: Any) -> dict[str, Any]:
    tool = tool_class(step)
    try:
        args = tool.long_form(value)
    except ValueError as error:
        raise document.error(place, str(error)) from None
    if "error" in args and args.get("outcome") == OK:
        raise document.error(place, "a call with an 'error' cannot have the outcome 'ok'")
    for key in () if is_scripted(args) else args.keys() & tool.patterns:
        document.check_pattern(place, args[key])
    return args


def _recorded_lines(document: Document, place: Place, path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            source = file.read(LARGEST_FILE + 1)
        if len(source) > LARGEST_FILE:
            raise OSError(f"it is larger than the limit of {LARGEST_FILE >> 20} MiB")
        lines = re.split(r"\r\n?|\n", decoded(source))
    except (OSError, UnicodeError) as error:
        raise document.error(place, f"cannot read the recording: {error}") from None
    return [line for line in lines if line.strip() and not line.startswith("#")]
