"""What the caller asks of one turn."""

import os
import re
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, TypeGuard

from .. import limits
from ..config.options import THINKING_LEVELS, TURN_COMMANDS, Option, Thinking, options_of
from ..errors import TurnError, invalid
from ..events import PermissionRequested, PlanProposed, QuestionsAsked
from ..files import digest, read_regular

PermissionHandler = Callable[[PermissionRequested], Awaitable[bool]]
PlanHandler = Callable[[PlanProposed], Awaitable[bool]]
QuestionHandler = Callable[[QuestionsAsked], Awaitable[Mapping[str, Sequence[str]] | None]]
"""Gives the ids of the chosen options by question id, or None to skip."""
McpConfig = Mapping[str, Any] | str | os.PathLike[str]
"""`{"mcpServers": {…}}`, or the path of a file that holds it."""
Function = Callable[..., Any]
Image = str | os.PathLike[str] | bytes
"""The path of a file, or its content."""
MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_SIGNATURES = {
    ".png": rb"\x89PNG\r\n\x1a\n",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8[79]a",
    ".webp": rb"(?s)RIFF....WEBP",
}
_PATH = r"[^\s~](.*\S)?"
# For each kind, what may stand in the brackets, and how to write it.
_KINDS = {
    "Shell": (r"[^\s:]+(:.+)?", "Shell(git) for a program, or Shell(git:push*) with arguments"),
    "Read": (_PATH, "Read(src/**), with a path from the workspace or from /"),
    "Write": (_PATH, "Write(src/**), with a path from the workspace or from /"),
    "WebFetch": (r"[^\s/]+", "WebFetch(example.com), with a domain alone"),
    "Mcp": (r"[^\s:][^:]*:[^\s:]+", "Mcp(server:tool) or Mcp(server:*)"),
}


class TurnOptions(TypedDict, total=False):
    """The keywords of `Session.run` and `Session.stream`, for type checkers. See `Request`."""

    model: str | None
    thinking: Thinking | None
    images: Sequence[Image]
    system_prompt: str | None
    schema: Mapping[str, Any] | None
    read_only: bool
    allow: Sequence[str]
    deny: Sequence[str]
    timeout: float
    on_permission: PermissionHandler | None
    on_plan: PlanHandler | None
    on_questions: QuestionHandler | None
    mcp_config: McpConfig | None
    functions: Sequence[Function]
    tools_when_read_only: bool


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    model: str | None = Option(
        None,
        "A model's id, or an alias such as opus.",
        "text",
        "--model MODEL",
        ("run", "describe"),
    ).field()
    thinking: Thinking | None = Option(
        None, "How hard the model thinks.", THINKING_LEVELS, "--thinking", TURN_COMMANDS
    ).field()
    images: Sequence[Image] = Option(
        (), "PNG, JPEG, GIF or WebP files to attach.", "texts", "--image FILE", TURN_COMMANDS
    ).field()
    system_prompt: str | None = Option(
        None, "The chat's system prompt.", "file text", "--system-prompt-file", TURN_COMMANDS
    ).field()
    schema: Mapping[str, Any] | None = Option(
        None,
        "Answer with data that fits this JSON Schema.",
        "JSON file",
        "--schema FILE",
        (*TURN_COMMANDS, "describe"),
    ).field()
    read_only: bool = Option(
        False, "Forbid all edits and commands.", "switch", "--read-only"
    ).field()
    allow: Sequence[str] = Option(
        (),
        "Calls that need no approval, such as Shell(pytest).",
        "texts",
        "--allow RULE",
        TURN_COMMANDS,
    ).field()
    deny: Sequence[str] = Option(
        (), "Calls that may never run, such as Read(.env).", "texts", "--deny RULE", TURN_COMMANDS
    ).field()
    timeout: float = Option(
        limits.TURN_SECONDS,
        "How long the whole turn may take.",
        "seconds",
        "--timeout",
        TURN_COMMANDS,
    ).field()
    mcp_config: McpConfig | None = Option(
        None, "MCP servers, in Claude Code's format.", "file or JSON", "--mcp-config FILE"
    ).field()
    functions: Sequence[Function] = Option((), "Functions for the model to call.", "texts").field()
    tools_when_read_only: bool = Option(
        False,
        "Let a read-only turn use your functions and MCP servers.",
        "switch",
        "--tools-when-read-only",
    ).field()
    on_permission: PermissionHandler | None = None
    on_plan: PlanHandler | None = None
    on_questions: QuestionHandler | None = None

    def check(self) -> None:
        _check_text("the prompt", self.prompt)
        _check_text("the system prompt", "" if self.system_prompt is None else self.system_prompt)
        _check_text("the model", "" if self.model is None else self.model)
        if not self.prompt.strip():
            raise invalid("the prompt is empty")
        try:
            for name, option in OPTIONS.items():
                option.check(name, getattr(self, name))
        except ValueError as error:
            raise invalid(str(error)) from None
        _check_images(self.images)
        _check_functions(self.functions)
        _check_rules("allow", self.allow)
        _check_rules("deny", self.deny)


OPTIONS = options_of(Request)


class Defaults:
    """A session's options. A turn's own replace them, except that rules add up."""

    def __init__(self, options: TurnOptions) -> None:
        try:
            Request("any prompt", **options).check()
        except TurnError as error:
            raise ValueError(error.message) from None
        self._options: dict[str, Any] = dict(options)

    def request(self, prompt: str, own: TurnOptions) -> Request:
        options = {**self._options, **own}
        for side in ("allow", "deny"):
            if is_list(rules := own.get(side)):  # Anything else is for `check` to refuse.
                options[side] = [*self._options.get(side, ()), *rules]
        if own.get("read_only") and not options.get("tools_when_read_only"):
            for name in {"functions", "mcp_config"} - own.keys():
                options.pop(name, None)
        return Request(prompt, **options)


def _check_images(images: object) -> None:
    if not (is_list(images) and all(isinstance(i, str | os.PathLike | bytes) for i in images)):
        raise invalid("images must be a list of paths or of bytes")
    if len(images) > limits.IMAGES_PER_TURN:
        raise invalid(f"a turn takes at most {limits.IMAGES_PER_TURN} images")


def _check_functions(functions: Sequence[Function]) -> None:
    if not (isinstance(functions, Sequence) and all(map(callable, functions))):
        raise invalid("functions must be a list of functions")
    names = [getattr(function, "__name__", "") for function in functions]
    for number, name in enumerate(names, 1):
        if not re.fullmatch(r"[\w.-]{1,128}", name, re.ASCII):
            raise invalid(f"function {number} needs a __name__ of letters, digits and _.-")
        if names.count(name) > 1:
            raise invalid(f"two functions are named {name}")


def _check_text(name: str, text: object) -> None:
    if not isinstance(text, str):
        raise invalid(f"{name} must be a string, not {type(text).__name__}")
    if len(text.encode(errors="replace")) > limits.PROMPT_BYTES:
        raise invalid(f"{name} is larger than {limits.in_words(limits.PROMPT_BYTES)}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise invalid(f"{name} is not valid Unicode (UTF-8) at character {error.start}") from None


def load_images(images: Sequence[Image]) -> dict[str, bytes]:
    """Each image's content, by a name that is safe in a path and in a prompt."""
    loaded = (_given(i) if isinstance(i, bytes) else _read(Path(i)) for i in images)
    return {f"image-{digest(content)[:16]}{suffix}": content for suffix, content in loaded}


def _given(content: bytes) -> tuple[str, bytes]:
    if len(content) > limits.IMAGE_BYTES:
        raise invalid(f"an image is larger than {limits.in_words(limits.IMAGE_BYTES)}")
    for suffix, signature in _SIGNATURES.items():
        if re.match(signature, content):
            return suffix, content
    raise invalid("the bytes of an image are not PNG, JPEG, GIF or WebP")


def _read(path: Path) -> tuple[str, bytes]:
    suffix = path.suffix.lower()
    if suffix not in MEDIA_TYPES:
        raise invalid(f"the image {path} must end in one of {', '.join(MEDIA_TYPES)}")
    try:
        content = read_regular(path, limits.IMAGE_BYTES)
    except (OSError, ValueError) as error:
        raise invalid(f"cannot attach an image: {error}") from None
    if not content:
        raise invalid(f"the image {path} is empty")
    return suffix, content


def is_list(value: object) -> TypeGuard[Collection[Any]]:
    return isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)


def _check_rules(side: str, rules: object) -> None:
    """The CLI would take a malformed one, and match nothing."""
    if not (is_list(rules) and all(isinstance(rule, str) for rule in rules)):
        raise invalid(f'{side} must be a list of rules, such as ["Shell(git)"]')
    for rule in rules:
        kind = rule.partition("(")[0]
        if kind not in _KINDS:
            raise invalid(f"the {side} rule {rule!r} must start with one of {', '.join(_KINDS)}")
        pattern, form = _KINDS[kind]
        is_whole = rule.isprintable() and not re.search(rf"\)[\s,;]*({'|'.join(_KINDS)})\(", rule)
        if not (is_whole and re.fullmatch(rf"{kind}\({pattern}\)", rule)):
            raise invalid(f"the {side} rule {rule!r} is malformed; write one rule, as {form}")
