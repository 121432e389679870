"""Decides whether a tool call may run."""

from __future__ import annotations

import os
import re

from . import TYPE_CHECKING, Json
from .home import is_inside
from .options import is_forced
from .settings import UserSettings, claude_rules, listed_rules, sandbox_policy

if TYPE_CHECKING:
    from .session import Session

ALLOWED, DENIED, READ_ONLY, UNLISTED = "allowed", "denied", "read-only", "unlisted"
# In the workspace, but written only with approval.
PROTECTED = (".cursor/cli.json", ".git/hooks", ".vscode")
WRITTEN_IN_PLANS = (".md", ".markdown", ".canvas.tsx")


def glob_matches(glob: str, path: str) -> bool:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob)
    if not path.startswith(parts[0]):  # Compiling hundreds of rules takes longer than a turn.
        return False
    pattern = "".join(wildcards.get(part) or re.escape(part) for part in parts)
    return re.fullmatch(pattern, path) is not None


class Permissions:
    def __init__(self, session: Session, settings: UserSettings, project: Json | None) -> None:
        cli, options, workspace = session.cli, session.options, session.workspace
        self._workspace = workspace
        rules = project or settings.values["permissions"]
        self._rules = {side: listed_rules(rules, side) for side in ("allow", "deny")}
        for side in () if session.over_acp else self._rules:
            self._rules[side] += claude_rules(workspace, side)
        approval = settings.values["approvalMode"]
        flag_counts = not (session.over_acp and cli.quirk("acp-force-still-asks"))
        may_run_everything = cli.script.get("team_policy") != "no-force"
        self.force = (is_forced(options) and flag_counts) or (
            approval == "unrestricted" and may_run_everything
        )
        self._auto_reviews = "--auto-review" in options or (
            approval == "auto-review" and "--auto-review" in cli.profile["options"]
        )
        self._read_only = session.mode != "agent"
        self.writes_markdown = session.mode == "plan" and cli.quirk("plan-writes-markdown")
        sandbox = sandbox_policy(cli, workspace)
        self._reads_outside = sandbox.get("readBoundary") != "workspace"
        self.sandboxes = session.wants_sandbox and sandbox.get("type") != "insecure_none"
        self._ignored = None
        if os.path.isfile(ignore_file := os.path.join(workspace, ".cursorignore")):
            from .ignore_file import IgnoreFile

            self._ignored = IgnoreFile(ignore_file)

    def allow(self, rule: str) -> None:
        self._rules["allow"].append(rule)

    def may_read(self, path: str) -> bool:
        return self.decide("Read", [path]) == ALLOWED

    def decide(self, rule: str, subjects: list[str]) -> str:
        """A deny rule beats everything, and UNLISTED is what the CLI would ask the user about."""
        # A file is judged by where its links lead.
        file = os.path.realpath(subjects[0]) if rule in ("Read", "Write") else ""
        is_markdown = self.writes_markdown and file.lower().endswith(WRITTEN_IN_PLANS)
        if self._read_only and rule in ("Shell", "Write") and not is_markdown:
            return READ_ONLY
        if any(self._is_listed("deny", rule, subject) for subject in subjects):
            return DENIED
        if file and self._ignored and any(map(self._ignored.hides, {file, subjects[0]})):
            return DENIED
        is_allowed = all(self._is_listed("allow", rule, subject) for subject in subjects)
        return ALLOWED if self.force or is_allowed or self._is_free(rule, file) else UNLISTED

    def _is_free(self, rule: str, file: str) -> bool:
        if not file:
            return self._auto_reviews  # The fake's reviewer approves everything.
        if rule == "Read":
            return self._reads_outside or is_inside(file, self._workspace)
        is_protected = any(is_inside(file, f"{self._workspace}/{name}") for name in PROTECTED)
        return is_inside(file, self._workspace) and not is_protected

    def _is_listed(self, section: str, rule: str, subject: str) -> bool:
        tokens = (token.strip().partition("(") for token in self._rules[section])
        return any(
            self._matches(rule, rest.removesuffix(")"), subject)
            for name, _, rest in tokens
            if name == rule
        )

    def _matches(self, rule: str, pattern: str, subject: str) -> bool:
        if rule in ("Read", "Write"):
            relative = os.path.relpath(subject, self._workspace)
            return glob_matches(pattern, subject) or glob_matches(pattern, relative)
        # A host may deny hundreds of prefixes, and compiling each would take longer than the turn.
        if not subject.startswith(re.split(r"[*?\[]", pattern, maxsplit=1)[0]):
            return False
        from fnmatch import fnmatchcase

        return fnmatchcase(
            subject, pattern if rule == "WebFetch" or ":" in pattern else f"{pattern}:*"
        )
