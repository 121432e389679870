"""A file of known failures, so that a team can adopt the suite before it passes."""

import os
from pathlib import Path
from typing import Any

import yaml

from fake_cursor_agent.documents import Document, load
from fake_cursor_agent.runtime.encoding import replace_file

from .results import ERROR, FAILED, KNOWN_FAILURE, Finding, Result

HEADING = "# Known failures. A new failure, or an entry that no longer fails, fails the run.\n"


def _key(item: Any) -> tuple[str, str]:
    return item["scenario"], item["transport"]


def _broken(result: Result) -> list[str]:
    return sorted({finding["rule"] for finding in result["findings"] if finding["level"] == "must"})


class Baseline:
    def __init__(self, path: Path, *, may_be_new: bool) -> None:
        self._path = path
        self._entries: dict[tuple[str, str], tuple[int, dict[str, Any]]] = {}
        if may_be_new and not path.exists():
            return
        self._document: Document = load(path, "baseline")
        for index, entry in enumerate(self._document.data["known"]):
            if _key(entry) in self._entries:
                raise self._document.error(("known", index), "this scenario is listed twice")
            self._entries[_key(entry)] = self._document.line(("known", index)), entry

    def apply(self, result: Result) -> None:
        if result["status"] == ERROR or _key(result) not in self._entries:
            return
        line, entry = self._entries[_key(result)]
        broken = _broken(result)
        if set(broken) == set(entry["rules"]):
            result.update({"status": KNOWN_FAILURE, "reason": entry["reason"]})
        elif set(broken) < set(entry["rules"]):
            mended = ", ".join(rule for rule in entry["rules"] if rule not in broken)
            result.update({"status": FAILED, "file": self._document.name})
            result["findings"] = [_stale(f"{mended} is listed, but is no longer broken", line)]

    def orphans(self, results: list[Result]) -> list[Result]:
        """Entries for which a whole run had no scenario."""
        ran = set(map(_key, results))
        return [
            Result(
                scenario=scenario,
                transport=transport,
                status=FAILED,
                findings=[_stale("it is listed, but there is no such scenario", line)],
                file=self._document.name,
            )
            for (scenario, transport), (line, _) in self._entries.items()
            if (scenario, transport) not in ran
        ]

    def rewrite(self, results: list[Result], *, is_whole_run: bool) -> None:
        """Keeps the reasons that were there, and the entries of scenarios that did not run."""
        earlier = {key: entry for key, (_, entry) in self._entries.items()}
        known = {} if is_whole_run else dict(earlier)
        for result in results:
            key = _key(result)
            known.pop(key, None)
            if result["status"] == ERROR and key in earlier:
                known[key] = earlier[key]
            elif broken := _broken(result):
                reason = earlier.get(key, {}).get("reason") or f"Not yet so: {result['title']}"
                known[key] = {
                    "scenario": key[0],
                    "transport": key[1],
                    "rules": broken,
                    "reason": reason,
                }
                result.update({"status": KNOWN_FAILURE, "reason": reason})
        data = {"format": 1, "known": [known[key] for key in sorted(known)]}
        text = yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None)
        replace_file(os.path.realpath(self._path), HEADING + text)


def _stale(message: str, line: int) -> Finding:
    return Finding(
        rule="baseline.stale",
        party="host",
        level="must",
        message=message,
        why="an old entry would hide the failure if it came back",
        fix="remove the entry, or run again with --write-baseline",
        line=line,
    )
