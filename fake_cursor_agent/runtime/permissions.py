"""Decides whether a tool call may run. No I/O."""

import os

from . import Json
from .home import is_inside
from .quick import re

ALLOWED, DENIED, READ_ONLY, UNLISTED = "allowed", "denied", "read-only", "unlisted"


def glob_matches(glob: str, path: str) -> bool:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob)
    pattern = "".join(wildcards.get(part) or re.escape(part) for part in parts)
    return re.fullmatch(pattern, path) is not None


class Permissions:
    def __init__(self, rules: Json, workspace: str, *, force: bool, read_only: bool) -> None:
        # The user's own file is not checked as a project's is.
        self._rules = {name: rules[name] for name in rules if isinstance(rules[name], list)}
        self._workspace = workspace
        self.force = force
        self.read_only = read_only

    def allow(self, rule: str) -> None:
        self._rules = self._rules | {"allow": [*self._rules.get("allow", ()), rule]}

    def decide(self, kind: str, args: Json) -> str:
        """A deny rule beats everything, and UNLISTED is what the CLI would ask the user about."""
        if self.read_only and kind in ("shell", "write"):
            return READ_ONLY
        rule, subjects = _subjects(kind, args)
        if any(self._is_listed("deny", rule, subject) for subject in subjects):
            return DENIED
        is_free = rule == "Read" or (rule == "Write" and is_inside(subjects[0], self._workspace))
        is_allowed = all(self._is_listed("allow", rule, subject) for subject in subjects)
        return ALLOWED if self.force or is_free or is_allowed else UNLISTED

    def _is_listed(self, section: str, rule: str, subject: str) -> bool:
        tokens = (str(token).strip().partition("(") for token in self._rules.get(section, ()))
        return any(
            self._matches(rule, rest.removesuffix(")"), subject)
            for name, _, rest in tokens
            if name == rule
        )

    def _matches(self, rule: str, pattern: str, subject: str) -> bool:
        if rule in ("Read", "Write"):
            relative = os.path.relpath(subject, self._workspace)
            return glob_matches(pattern, subject) or glob_matches(pattern, relative)
        from fnmatch import fnmatchcase

        return fnmatchcase(
            subject, pattern if rule == "WebFetch" or ":" in pattern else f"{pattern}:*"
        )


def _subjects(kind: str, args: Json) -> tuple[str, list[str]]:
    """The name of the rule that governs a call, and what its pattern is held against."""
    if kind == "shell":
        from .shell import CommandLine

        commands = CommandLine(args["command"]).commands
        return "Shell", [f"{words[0]}:{' '.join(words[1:])}" for words in commands]
    if kind == "fetch":
        from urllib.parse import urlsplit

        return "WebFetch", [urlsplit(args["url"]).hostname or ""]
    if kind == "mcp":
        return "Mcp", [f"{args['server']}:{args['tool']}"]
    if kind in ("read", "grep", "write"):
        return "Write" if kind == "write" else "Read", [args["path"]]
    return "", []
