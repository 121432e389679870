"""An MCP server, and how the CLI is told of it: in a file, as a plugin, or with a session."""

import os
import re
import string
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..config.documents import Rules, render
from ..errors import ErrorKind, TurnError
from ..files import digest
from ..text import escaped
from . import launcher

FUNCTIONS_SERVER = "host"
_PLACEHOLDER = "CURSOR_BACKEND_MCP_"
# A resumed chat remembers its servers' names, so this never changes. Rules may or may not heed
# letter case, and a digit has none.
PLUGIN = "0host"
PREFIX = f"plugin-{PLUGIN}-"
_NAME_CHARACTERS = frozenset(string.ascii_letters + string.digits + "_.- @")
_RULE = re.compile(r"\s*Mcp\(([^:]*)(?::(.*))?\)\s*")


@dataclass(frozen=True, slots=True)
class Stdio:
    command: str
    args: Sequence[str] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Remote:
    type: str
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)


Server = Stdio | Remote


def servers_not_loaded(cause: str) -> TurnError:
    return TurnError(
        ErrorKind.UNSUPPORTED_OPTION,
        f"the turn's tools did not reach the model, because {cause}; in place of print mode use "
        "ACP or, if the workspace belongs to your program, set owns_workspace",
    )


def file_entries(
    servers: Mapping[str, Server], *, private: bool = False
) -> tuple[dict[str, Any], dict[str, str]]:
    """Entries for `mcp.json`, and the variables that fill their placeholders.

    The agent's commands inherit those variables. So a `private` file holds the values themselves,
    but for a program's sealed command, whose key lies beside it.
    """
    variables: dict[str, str] = {}

    def entry(name: str, server: Server) -> dict[str, Any]:
        def hidden(place: str, value: str) -> str:
            # An empty variable may count as unset.
            if not value or (private and place != f"={launcher.SEALED}"):
                return value
            variable = _PLACEHOLDER + digest(f"{name} {place}")[:16].upper()
            variables[variable] = escaped(value)
            return f"${{{variable}}}"

        def table(values: Mapping[str, str]) -> dict[str, str]:
            return {key: hidden(f"={key}", value) for key, value in values.items()}

        if isinstance(server, Remote):
            return {"url": hidden("url", server.url), "headers": table(server.headers)}
        args = [hidden(str(position), value) for position, value in enumerate(server.args)]
        return {
            "command": hidden("command", server.command),
            "args": args,
            "env": table(server.env),
        }

    return {name: entry(name, server) for name, server in servers.items()}, variables


def is_our_entry(entry: object) -> bool:
    start = entry.get("url", entry.get("command")) if isinstance(entry, dict) else None
    return isinstance(start, str) and start.startswith(f"${{{_PLACEHOLDER}")


def session_entries(servers: Mapping[str, Server]) -> list[dict[str, Any]]:
    """The `mcpServers` of an ACP session."""

    def pairs(values: Mapping[str, str]) -> list[dict[str, str]]:
        return [{"name": name, "value": value} for name, value in values.items()]

    return [
        {"name": name, "command": s.command, "args": list(s.args), "env": pairs(s.env)}
        if isinstance(s, Stdio)
        else {"type": s.type, "name": name, "url": s.url, "headers": pairs(s.headers)}
        for name, s in servers.items()
    ]


def possible_secrets(server: Server) -> list[str]:
    if isinstance(server, Stdio):
        return [*server.args, *server.env.values()]
    values = list(server.headers.values())
    return [server.url, *values, *(value.rpartition(" ")[2] for value in values)]


def write_plugin(parent: Path, entries: Mapping[str, Any]) -> Path:
    folder = parent / PLUGIN
    (folder / ".cursor-plugin").mkdir(parents=True)
    (folder / ".cursor-plugin/plugin.json").write_bytes(render({"name": PLUGIN}))
    (folder / "mcp.json").write_bytes(render({"mcpServers": entries}))
    return folder


def plugin_rules(rules: Rules, names: Collection[str], home: Path) -> Rules:
    """The rules, made to mean the same once these servers have the prefix."""
    installed = home / ".cursor/plugins/local"
    seen = "".join(os.listdir(installed)) if installed.is_dir() else ""
    characters = sorted(_NAME_CHARACTERS | set(seen) - set("*?[]():"))

    def translated(rule: str, side: str) -> Iterator[str]:
        server, tool = match.groups("*") if (match := _RULE.fullmatch(rule)) else ("", "")
        if (side, server, tool) == ("deny", "plugin-*", "*"):
            yield from _every_other_plugin([PREFIX + name for name in names], characters)
            return
        yield rule
        yield from (f"Mcp({PREFIX}{name}:{tool})" for name in names if fnmatchcase(name, server))

    return {side: [new for rule in rules[side] for new in translated(rule, side)] for side in rules}


def _every_other_plugin(ours: Collection[str], characters: Collection[str]) -> Iterator[str]:
    """Rules have no negation, so each way to part from our names is denied by itself."""
    starts = {name[:end] for name in ours for end in range(len("plugin-"), len(name) + 1)}
    caseless = {start.lower() for start in starts}
    whole = {name.lower() for name in ours}
    for start in sorted(starts):
        if start.lower() not in whole:
            yield f"Mcp({start}:*)"
        others = (start + c for c in characters if (start + c).lower() not in caseless)
        yield from (f"Mcp({other}*:*)" for other in others)
