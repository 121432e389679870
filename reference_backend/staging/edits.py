"""The ways in which a file is changed, and how each is taken out of a file edited meanwhile."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..files import digest
from ..permissions import Rules, parse_config, render_config

PROJECT_CONFIG = ".cursor/cli.json"
DENY_PLUGIN_MCPS = "Mcp(plugin-*:*)"

Added = dict[str, list[str]]
"""The entries that an edit put into a file, by section."""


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
    def withdraw(current: bytes, added: Added, created: bool) -> bytes | None:
        return None if created else current


@dataclass(frozen=True, slots=True)
class Permissions:
    """Deny rules for the project's `cli.json`, which displaces the user's global rules."""

    kind: ClassVar[str] = "permissions"
    deny: Sequence[str]
    global_rules: Rules

    def apply(self, before: bytes | None) -> tuple[bytes, Added]:
        document, rules = parse_config(b"{}" if before is None else before, PROJECT_CONFIG)
        wanted = {
            # A project file of the user's own has displaced the global allow rules already.
            "allow": self.global_rules["allow"] if before is None else [],
            "deny": [*self.global_rules["deny"], *self.deny],
        }
        added = {
            side: [rule for rule in dict.fromkeys(wanted[side]) if rule not in rules[side]]
            for side in rules
        }
        return render_config(document, {side: rules[side] + added[side] for side in rules}), added

    @staticmethod
    def withdraw(current: bytes, added: Added, created: bool) -> bytes | None:
        document, rules = parse_config(current, PROJECT_CONFIG)
        kept = {side: [rule for rule in rules[side] if rule not in added[side]] for side in rules}
        if kept == rules:
            return current
        if created and not any(kept.values()) and set(document) == {"permissions"}:
            return None
        return render_config(document, kept)


@dataclass(frozen=True, slots=True)
class Ignore:
    """Lines for a `.gitignore`, which hide files in its own folder."""

    kind: ClassVar[str] = "ignore"
    names: Sequence[str]

    def apply(self, before: bytes | None) -> tuple[bytes, Added]:
        patterns = ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name) for name in self.names]
        lines = ["# cursor-backend hides these until its turn ends", *patterns]
        start = before + b"\n" if before and not before.endswith(b"\n") else before or b""
        return start + "".join(f"{line}\n" for line in lines).encode(), {"lines": lines}

    @staticmethod
    def withdraw(current: bytes, added: Added, created: bool) -> bytes | None:
        ours = {line.encode() for line in added["lines"]}
        kept = []
        in_our_part = False
        for line in current.splitlines(keepends=True):
            text = line.rstrip(b"\r\n")
            # Above our heading, a line that looks like ours is the user's.
            in_our_part = in_our_part or text == added["lines"][0].encode()
            if in_our_part and text in ours:
                ours.remove(text)
            else:
                kept.append(line)
        return b"".join(kept) if kept or not created else None


Edit = OwnFile | Permissions | Ignore

WITHDRAW: dict[str, Callable[[bytes, Added, bool], bytes | None]] = {
    edit.kind: edit.withdraw for edit in (OwnFile, Permissions, Ignore)
}
"""By kind: what is left of an edited file without our entries, or None if it should go."""
