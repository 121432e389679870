"""Which files a `.cursorignore` hides. Its syntax is that of `.gitignore`."""

import os
import re
from fnmatch import translate
from functools import cache

from .files import read_text
from .home import is_inside


class IgnoreFile:
    def __init__(self, path: str) -> None:
        self._folder = os.path.dirname(path)
        lines = read_text(path).removeprefix("\ufeff").splitlines()
        lines = [line.rstrip(" ") + " " * line.rstrip(" ").endswith("\\") for line in lines]
        self._patterns = [Pattern(line) for line in lines if line and not line.startswith("#")]
        self._hides_folder = cache(lambda folder: self._hides(folder, True))

    def hides(self, path: str) -> bool:
        return is_inside(path, self._folder) and self._hides(path, os.path.isdir(path))

    def _hides(self, path: str, is_folder: bool) -> bool:
        """The last pattern that matches decides, but nothing comes back out of a hidden folder."""
        if path == self._folder:
            return False
        names = path[len(self._folder) :].lstrip("/").split("/")
        last = next((p for p in reversed(self._patterns) if p.matches(names, is_folder)), None)
        return bool(last and not last.is_negated) or self._hides_folder(os.path.dirname(path))


class Pattern:
    def __init__(self, line: str) -> None:
        self.is_negated = line.startswith("!")
        self._needs_folder = line.endswith("/")
        body = line.removeprefix("!").removesuffix("/")
        anchored = body.removeprefix("/") if "/" in body else f"**/{body}"
        if anchored.endswith("/**") and "/" in body:  # What is in the folder, and not the folder.
            anchored += "/*"
        parts = (re.sub(r"\\(.)|\[\^", _for_fnmatch, part) for part in anchored.split("/"))
        # None stands for any number of names.
        self._parts = [None if part == "**" else re.compile(translate(part)) for part in parts]

    def matches(self, names: list[str], is_folder: bool) -> bool:
        last = self._parts[-1]
        if (self._needs_folder and not is_folder) or (last and not last.match(names[-1])):
            return False
        reached = {0}  # How many of the names the parts so far can stand for.
        for part in self._parts:
            if part is None:
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {n + 1 for n in reached if n < len(names) and part.match(names[n])}
            if not reached:
                return False
        return len(names) in reached


def _for_fnmatch(match: re.Match[str]) -> str:
    if match[1] is None:
        return "[!"
    return f"[{match[1]}]" if match[1] in "*?[" else match[1]
