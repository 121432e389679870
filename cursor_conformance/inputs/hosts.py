"""Reads a host file."""

import os
import re
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from fake_cursor_agent.interface import Document, load

from .by_design import ByDesign
from .features import CARRIED, FEATURES, TOOL_OPTIONS
from .mcp_tools import KEYS, Tool, read_tools

REFERENCE_HOST = Path(__file__).with_name("reference-host.yaml")
PLACEHOLDERS = ("here", "python", "transport", "prompt", "model")
REPLIES = ("streamed", "plain")
# The keys that only one kind of server has.
KEYS_OF_SERVERS = dict.fromkeys(("replies", "api_key", "base_path"), "openai")
KEYS_OF_SERVERS |= dict.fromkeys(KEYS.values(), "mcp")


@dataclass(frozen=True)
class Host:
    name: str
    folder: Path
    transports: list[str]
    features: frozenset[str]
    command: list[str]
    setup: list[str]
    teardown: list[str]
    env: dict[str, str]
    default_model: str
    deadline: float | None
    by_design: ByDesign
    parallel: bool
    serves: str | None = None
    # An MCP server's, by their use.
    tools: dict[str, Tool] = field(default_factory=dict)
    # The kinds that are asked of an OpenAI-compatible server, and the key that it is sent.
    replies: tuple[str, ...] = ()
    api_key: str = ""
    base_path: str = ""

    @property
    def stays_up(self) -> bool:
        """True of a driver and of a server."""
        return not self.uses("prompt")

    @property
    def has_driver(self) -> bool:
        return self.stays_up and not self.serves

    def uses(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in word for word in self.command)

    def fill(self, word: str, **values: str) -> str:
        """In one pass, so that braces in a prompt stay as they are."""
        values |= {"here": str(self.folder), "python": sys.executable}
        return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), word)


def load_host(path: Path) -> Host:
    return host_in(load(path, "host"), path.resolve().parent)


def host_in(document: Document, folder: Path) -> Host:
    data = document.data
    transport = data.get("transport", "print")
    serves, tools = data.get("serves"), read_tools(document)
    # Nobody need declare what a protocol promises. MCP has no chats, but its tools may.
    has_chats = serves in ("openai", "acp") or "follow_up" in tools
    has_chats |= any(tool.takes("session") for tool in tools.values())
    replies = data.get("replies", REPLIES if serves == "openai" else ())
    host = Host(
        name=data["name"],
        folder=folder,
        transports=[transport] if isinstance(transport, str) else list(dict.fromkeys(transport)),
        features=frozenset([*data.get("features", ()), *["new_chat"] * has_chats]),
        command=data["command"],
        setup=data.get("setup", []),
        teardown=data.get("teardown", []),
        env=data.get("env", {}),
        default_model=data.get("default_model", "auto"),
        deadline=data.get("deadline"),
        by_design=ByDesign(**data.get("by_design", {})),
        parallel=data.get("parallel", True),
        serves=serves,
        tools=tools,
        replies=tuple(reply for reply in REPLIES if reply in replies),
        api_key=data.get("api_key", "unused"),
        base_path=data.get("base_path", "/v1").rstrip("/"),
    )
    _check_server(document, host)
    for key in ("command", "setup", "teardown"):
        _check_command(document, host, key)
    for index, feature in enumerate(data.get("features", [])):
        if cause := _why_not_carried(host, feature):
            raise document.error(("features", index), f"'{feature}' {cause}")
    return host


def _why_not_carried(host: Host, feature: str) -> str:
    if not host.stays_up:
        if FEATURES[feature].needs_driver:
            return "needs a driver, and this command has {prompt}"
        return (
            "needs {model} in the command" if feature == "model" and not host.uses("model") else ""
        )
    if host.serves and feature not in CARRIED[host.serves]:
        carried = ", ".join(name for name in FEATURES if name in CARRIED[host.serves])
        return f"needs a driver; 'serves: {host.serves}' can carry only: {carried}"
    if host.serves == "openai" and feature == "stream" and "streamed" not in host.replies:
        return "needs 'streamed' among the replies"
    if host.serves == "mcp" and feature in KEYS and feature not in host.tools:
        return f"needs a {KEYS[feature]}"
    if host.serves == "mcp" and feature in TOOL_OPTIONS:
        keeps_its_model = host.by_design.model_per_chat and feature in ("model", "thinking")
        for use in ("prompt",) if keeps_its_model else ("prompt", "follow_up"):
            if use in host.tools and not host.tools[use].takes(feature):
                return f"needs {{{feature}}} in the arguments of {KEYS[use]}, or its 'when'"
    return ""


def _check_server(document: Document, host: Host) -> None:
    for key, kind in KEYS_OF_SERVERS.items():
        if key in document.data and host.serves != kind:
            raise document.error((key,), f"'{key}' needs 'serves: {kind}'")
    if host.serves and not host.stays_up:
        cause = f"a server gets its prompts over {host.serves}, so take {{prompt}} out"
        raise document.error(("command",), cause)
    if host.serves == "mcp" and "prompt" not in host.tools:
        cause = "needs a 'tool', such as {name: ask, arguments: {question: \"{prompt}\"}}"
        raise document.error(("serves",), f"an MCP server {cause}")
    words = [*host.command, *host.setup, *host.env.values()]
    if host.serves == "openai" and not any("{port}" in word for word in words):
        cause = 'the server must be told where to listen, so put "{port}" in its command or env'
        raise document.error(("serves",), cause)


def _check_command(document: Document, host: Host, key: str) -> None:
    words: list[str] = document.data.get(key, [])
    for index, word in enumerate(words):
        if word == "{port}":
            if host.serves != "openai":
                raise document.error((key, index), "{port} needs 'serves: openai'")
        elif re.fullmatch(r"\{\w+\}", word) and word[1:-1] not in PLACEHOLDERS:
            known = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
            raise document.error((key, index), f"unknown placeholder {word}; use one of: {known}")
    # The program, and the script that an interpreter is given.
    for index, word in enumerate(words[:2]):
        filled = host.fill(word)
        is_beside = not os.path.isabs(filled) and (host.folder / filled).is_file()
        if is_beside and ("/" in word or (index and "." in word)):
            cause = f"the command starts in a scratch folder, so write {{here}}/{word}"
            raise document.error((key, index), cause)
        if word.startswith("{here}/") and "{" not in word[1:] and not os.path.exists(filled):
            raise document.error((key, index), f"there is no file {filled}")
    search_path = host.fill(host.env["PATH"]) if "PATH" in host.env else None
    program = host.fill(words[0]) if words else "agent"
    if program not in ("cursor-agent", "agent") and not shutil.which(program, path=search_path):
        raise document.error((key, 0), f"'{program}' is not an executable program on PATH")
