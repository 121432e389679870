"""The ways in which a file is changed, and how each is taken out of a file edited meanwhile."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from ..config.cursor_files import Rules, parse_config, parse_servers, render, render_config
from ..files import digest

PROJECT_CONFIG = ".cursor/cli.json"
PROJECT_SERVERS = ".cursor/mcp.json"
RULE_PATH = ".cursor/rules/cursor-backend.mdc"
DENY_PLUGIN_MCPS = "Mcp(plugin-*:*)"
_HEADING = "# cursor-backend hides these until its turn ends"

Added = dict[str, list[str]]
"""What an edit did to a file, by section."""


@dataclass(frozen=True, slots=True)
class OwnFile:
    """A file under a name of ours."""

    kind: ClassVar[str] = "own"
    content: bytes

    def __repr__(self) -> str:
        return f"OwnFile({digest(self.content)})"

    def apply(self, before: bytes | None) -> tuple[bytes, Added]:
        return self.content, {}

    @staticmethod
    def withdraw(current: bytes, added: Added, before: bytes | None) -> bytes | None:
        return None if before is None else current


@dataclass(frozen=True, slots=True)
class Permissions:
    """Rules for the project's `cli.json`, which displaces the user's global rules."""

    kind: ClassVar[str] = "permissions"
    allow: Sequence[str]
    deny: Sequence[str]
    global_rules: Rules

    def apply(self, before: bytes | None) -> tuple[bytes, Added]:
        document, rules = parse_config(b"{}" if before is None else before, PROJECT_CONFIG)
        # A project file of the user's own has displaced the global rules already.
        displaced = self.global_rules if before is None else {"allow": [], "deny": []}
        wanted = {
            "allow": [*displaced["allow"], *self.allow],
            "deny": [*self.global_rules["deny"], *self.deny],
        }
        added = {side: _less(list(dict.fromkeys(wanted[side])), rules[side]) for side in rules}
        content = render_config(document, {side: rules[side] + added[side] for side in rules})
        # Should our file outlive the turn, it goes on displacing the global deny rules.
        passing = _less(added["deny"], displaced["deny"])
        return content, {**added, "deny": passing, "lasting": _less(added["deny"], passing)}

    @staticmethod
    def withdraw(current: bytes, added: Added, before: bytes | None) -> bytes | None:
        document, rules = parse_config(current, PROJECT_CONFIG)
        kept = {side: _less(rules[side], added.get(side, ())) for side in rules}
        if kept == rules:
            return current
        untouched = {"allow": [], "deny": added.get("lasting", [])}
        if before is None and kept == untouched and set(document) == {"permissions"}:
            return None
        return render_config(document, kept)


@dataclass(frozen=True, slots=True)
class Servers:
    """Entries for `mcp.json`, and the names of those that are out of it for the turn."""

    kind: ClassVar[str] = "servers"
    entries: Mapping[str, Any]
    withheld: Sequence[str]
    approvals: Path | None
    """The file in which the CLI will approve the entries."""

    def apply(self, before: bytes | None) -> tuple[bytes, Added]:
        document, servers = parse_servers(before, PROJECT_SERVERS)
        withheld = set(self.withheld)
        kept = {name: entry for name, entry in servers.items() if name not in withheld}
        ours = [_fingerprint(*server) for server in self.entries.items()]
        content = render({**document, "mcpServers": {**kept, **self.entries}})
        return content, {"ours": ours, "withheld": list(self.withheld)}

    @staticmethod
    def withdraw(current: bytes, added: Added, before: bytes | None) -> bytes | None:
        document, servers = parse_servers(current, PROJECT_SERVERS)
        ours, withheld = set(added.get("ours", ())), set(added.get("withheld", ()))
        kept = {n: e for n, e in parse_servers(before, PROJECT_SERVERS)[1].items() if n in withheld}
        kept |= {n: e for n, e in servers.items() if _fingerprint(n, e) not in ours}
        if kept == servers:
            return current
        if before is None and not kept and set(document) == {"mcpServers"}:
            return None
        return render({**document, "mcpServers": kept})


@dataclass(frozen=True, slots=True)
class Ignore:
    """Lines for a `.gitignore`, which hide files in its own folder."""

    kind: ClassVar[str] = "ignore"
    names: Sequence[str]

    def apply(self, before: bytes | None) -> tuple[bytes, Added]:
        patterns = ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name) for name in self.names]
        lines = [_HEADING, *patterns]
        start = before + b"\n" if before and not before.endswith(b"\n") else before or b""
        return start + "".join(f"{line}\n" for line in lines).encode(), {"lines": lines}

    @staticmethod
    def withdraw(current: bytes, added: Added, before: bytes | None) -> bytes | None:
        ours = {line.encode() for line in added.get("lines", ())}
        lines = current.splitlines(keepends=True)
        texts = [line.rstrip(b"\r\n") for line in lines]
        # Above our heading, which is the last, a line that looks like ours is the user's.
        headings = (n for n, text in enumerate(texts) if text == _HEADING.encode())
        start = max(headings, default=len(lines))
        kept = lines[:start]
        for line, text in zip(lines[start:], texts[start:], strict=True):
            if text in ours:
                ours.remove(text)
            else:
                kept.append(line)
        return b"".join(kept) if kept or before is not None else None


Edit = OwnFile | Permissions | Servers | Ignore

WITHDRAW: dict[str, Callable[[bytes, Added, bytes | None], bytes | None]] = {
    edit.kind: edit.withdraw for edit in (OwnFile, Permissions, Servers, Ignore)
}
"""By kind: what is left of an edited file without our entries, or None if it should go."""


def _less(rules: Sequence[str], ours: Iterable[str]) -> list[str]:
    """One of each goes: a second is the user's."""
    to_remove, kept = Counter(ours), []
    for rule in rules:
        if to_remove[rule]:
            to_remove[rule] -= 1
        else:
            kept.append(rule)
    return kept


def _fingerprint(name: str, entry: object) -> str:
    return digest(json.dumps([name, entry], sort_keys=True))
