"""The instructions that a workspace, the folders above it and those inside it give the model."""

import os
import re
from functools import cache

from .cli import Cli
from .files import read_text
from .home import down_to, is_inside
from .permissions import glob_matches


class RuleFiles:
    def __init__(self, cli: Cli, workspace: str) -> None:
        self._cli = cli
        self._workspace = workspace
        self._rules = cache(self._read_rules)
        self.always = [text for folder in down_to(workspace) for text in self._rules(folder)[0]]

    def attached_to(self, path: str, *, is_edit: bool = False) -> list[str]:
        """What comes along when the model reads or edits this file. Globs count only for a read."""
        if not is_inside(path, self._workspace):
            return []
        if is_edit and not self._cli.quirk("edits-load-rules"):
            return []
        texts = []
        for folder in down_to(os.path.dirname(path)):
            always, by_glob = self._rules(folder)
            texts += [] if is_inside(self._workspace, folder) else always
            relative = os.path.relpath(path, folder)
            texts += [
                text for glob, text in by_glob if not is_edit and glob_matches(glob, relative)
            ]
        return texts

    def _read_rules(self, folder: str) -> tuple[list[str], list[tuple[str, str]]]:
        """A folder's texts that always apply, and those that apply to a glob."""
        names = ("AGENTS.md", "CLAUDE.md") if is_inside(self._workspace, folder) else ("AGENTS.md",)
        always, by_glob = _texts(*(os.path.join(folder, name) for name in names)), []
        for parent, _, files in sorted(os.walk(self._cli.home.dot_cursor(folder, "rules"))):
            for text in _texts(*(f"{parent}/{n}" for n in sorted(files) if n.endswith(".mdc"))):
                fields, body = _front_matter(text, self._cli.quirk("rule-comments"))
                if fields.get("alwaysApply", "").strip() == "true":
                    always.append(body)
                else:
                    by_glob += [(glob, body) for glob in _globs(fields.get("globs", ""))]
        return always, by_glob


def _front_matter(text: str, knows_comments: bool) -> tuple[dict[str, str], str]:
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    fences = [number for number, line in enumerate(lines) if line.rstrip() == "---"]
    if len(fences) < 2 or fences[0] != 0:
        return {}, text
    fields, key = {"": ""}, ""
    for line in lines[1 : fences[1]]:
        if knows_comments:
            line = f" {line}".replace("\t#", " #").partition(" #")[0][1:]
        if line.lstrip().startswith("- "):  # An item of the list under the last key.
            fields[key] += f",{line.lstrip()[2:]}"
        elif line.strip():
            key, _, value = line.partition(":")
            fields[key] = value
    return fields, "\n".join(lines[fences[1] + 1 :])


def _globs(listed: str) -> list[str]:
    """One with no slash matches at any depth."""
    globs = re.findall(r"""(?:\{[^{}]*\}|[^\s,"'\[\]])+""", listed) if listed else []
    return [glob if "/" in glob else f"**/{glob}" for each in globs for glob in _unbraced(each)]


def _unbraced(glob: str) -> list[str]:
    """`*.{ts,tsx}` stands for two globs. Only the first braces are opened."""
    start, _, rest = glob.partition("{")
    choices, closed, end = rest.partition("}")
    return [start + choice.strip() + end for choice in choices.split(",")] if closed else [glob]


def _texts(*paths: str) -> list[str]:
    return [read_text(path) for path in paths if os.access(path, os.R_OK) and os.path.isfile(path)]
