"""A file of known failures, so that a team can adopt the suite before it passes."""

import fcntl
import os
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

from fake_cursor_agent.interface import DocumentError, load, replace_file

from ..reports.results import (
    FAILED,
    KNOWN_FAILURE,
    PASSED,
    Finding,
    Key,
    Result,
    key_of,
    new_result,
)
from .scenarios import BUILT_IN, is_built_in

HEADING = "# Known failures. A new failure, or an entry that no longer fails, fails the run.\n"


def _broken(result: Result) -> list[str]:
    return sorted({finding["rule"] for finding in result["findings"] if finding["level"] == "must"})


def _was_judged(result: Result) -> bool:
    """An entry is never changed on the word of a scenario that did not run, or is flaky."""
    return "flaky" not in result and (result["status"] == PASSED or bool(_broken(result)))


class Baseline:
    def __init__(self, path: Path, transports: Collection[str], *, for_writing: bool) -> None:
        self._path = path
        self._transports = transports
        if for_writing and not os.access(path.resolve().parent, os.W_OK):
            raise DocumentError(f"{path}: its folder is missing, or cannot be written")
        self._read(may_be_missing=for_writing)

    def _read(self, *, may_be_missing: bool) -> None:
        self._entries: dict[Key, dict[str, Any]] = {}
        self._lines: dict[Key, int] = {}
        if may_be_missing and not self._path.exists():
            return
        document = load(self._path, "baseline")
        for index, entry in enumerate(document.data["known"]):
            if (key := key_of(entry)) in self._entries:
                raise document.error(("known", index), "this scenario is listed twice")
            self._entries[key] = entry
            self._lines[key] = document.line(("known", index))

    def lists(self, key: Key) -> bool:
        return key in self._entries

    def apply(self, result: Result) -> None:
        if not (_was_judged(result) and (entry := self._entries.get(key_of(result)))):
            return
        broken = _broken(result)
        if set(broken) == set(entry["rules"]):
            result.update({"status": KNOWN_FAILURE, "reason": entry["reason"]})
        elif set(broken) < set(entry["rules"]):
            mended = ", ".join(rule for rule in entry["rules"] if rule not in broken)
            result.update(
                self._stale(key_of(result), f"{mended} is listed, but is no longer broken")
            )

    def _is_orphan(self, key: Key, planned: Collection[Key]) -> bool:
        """`planned` is the cases of the whole run, with those of other shards."""
        if key in planned:
            return False
        entry = self._entries[key]
        built_in = BUILT_IN / f"{entry['scenario']}.yaml"
        path = self._path.parent / entry["file"] if "file" in entry else built_in
        return not path.exists() or entry["transport"] not in self._transports

    def orphans(self, planned: Collection[Key]) -> list[Result]:
        return [
            self._stale(key, "it is listed, but there is no such scenario or transport")
            for key in self._entries
            if self._is_orphan(key, planned)
        ]

    def _stale(self, key: Key, message: str) -> Result:
        finding = Finding(
            rule="baseline.stale",
            party="host",
            level="must",
            message=message,
            why="an old entry would hide the failure if it came back",
            fix="remove the entry, or run again with --write-baseline",
            line=self._lines[key],
        )
        return new_result(key, FAILED, str(self._path)) | {"findings": [finding]}

    def rewrite(self, results: list[Result], planned: Collection[Key]) -> None:
        """Keeps the reasons that were there, and the entries of scenarios that did not run."""
        path = self._path.resolve()
        # Read again, because another shard may have written since this one began.
        with ExitStack() as stack:
            stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
            fcntl.flock(folder, fcntl.LOCK_EX)
            self._read(may_be_missing=True)
            replace_file(path, HEADING + self._updated(results, planned))

    def _updated(self, results: list[Result], planned: Collection[Key]) -> str:
        known = {
            key: entry for key, entry in self._entries.items() if not self._is_orphan(key, planned)
        }
        for result in filter(_was_judged, results):
            key, path = key_of(result), Path(result["file"])
            known.pop(key, None)
            if broken := _broken(result):
                reason = (
                    self._entries.get(key, {}).get("reason")
                    or f"The host does not pass this yet: {result['title']}"
                )
                known[key] = {
                    "scenario": key[0],
                    "transport": key[1],
                    "rules": broken,
                    "reason": reason,
                }
                if not is_built_in(path):
                    known[key]["file"] = os.path.relpath(path, self._path.parent)
                result.update({"status": KNOWN_FAILURE, "reason": reason})
        data = {"format": 1, "known": [known[key] for key in sorted(known)]}
        return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None)
