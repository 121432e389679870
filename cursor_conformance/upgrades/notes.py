"""What the probes found, and the profile that it makes. No I/O."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..judge.attempts import ACCOUNT_REFUSAL, Json
from .shapes import Shapes
from .uses import Fact, Use

RECORDED = {"evidence": "recorded"}
# It names a new temporary file on each run.
NOISE = r"(?m)^cursor-retrieval: .*\n?"
PASSING_TROUBLE = r"\bRetriableError|Failed to reach"
# What says nothing about the build: the account, the login or the network is at fault.
ACCOUNT_TROUBLE = (
    f"{ACCOUNT_REFUSAL}|{PASSING_TROUBLE}|usage limit|API key is invalid|keychain is locked"
)


@dataclass
class Remarks:
    """Why things are as a recording shows them. They may quote a reply, so they are not stored."""

    broken: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    # The parts of the CLI that could not be seen in full, and those of them that stopped short.
    lost: dict[Use, str] = field(default_factory=dict)
    failed: list[Use] = field(default_factory=list)
    # What `prove_guard` gave on each transport where the guard held.
    proven: dict[str, bool] = field(default_factory=dict)

    @property
    def trouble(self) -> str:
        """Why the recording is not fit to be a baseline, if it is not."""
        return "; ".join(self.lost[part] for part in self.failed)


@dataclass
class Notes:
    """In `options` and `commands`, None is one that was looked for and is not there."""

    options: Json = field(default_factory=dict)
    commands: Json = field(default_factory=dict)
    models: Json = field(default_factory=dict)
    messages: Json = field(default_factory=dict)
    quirks: Json = field(default_factory=dict)
    abilities: dict[Fact, bool] = field(default_factory=dict)
    # These should hold in every build, unlike abilities.
    checks: dict[Fact, bool] = field(default_factory=dict)
    remarks: Remarks = field(default_factory=Remarks)
    shapes: Shapes = field(default_factory=Shapes)
    # Flags that --help does not list, and about which the CLI gave no clear answer.
    doubtful: list[str] = field(default_factory=list)

    def has(self, *flags: str) -> bool:
        return all(self.options.get(flag) for flag in flags)

    def if_known(self, *flags: str) -> list[str]:
        return list(filter(self.has, flags))

    def check(self, fact: Fact, holds: bool, detail: str, *, varies: bool = False) -> None:
        """What has failed once stays failed."""
        table = self.abilities if varies else self.checks
        table[fact] = holds and table.get(fact, True)
        if not holds:
            self.remarks.broken.setdefault(fact, detail)

    def lose(self, part: Use, cause: str) -> None:
        self.remarks.lost.setdefault(part, cause)

    def message(self, key: str, text: str, code: int = 1, **values: str) -> None:
        """Keeps a text as the fake's template, with a placeholder for each of `values`."""
        text = re.sub(NOISE, "", text).removesuffix("\n").replace("{", "{{").replace("}", "}}")
        for name, value in values.items():
            # The name that it was started under, but not the word in other places.
            pattern = rf"(?<='){re.escape(value)}(?= )" if name == "name" else re.escape(value)
            text = re.sub(pattern, f"{{{name}}}", text)
        self.messages[key] = {"value": text} | ({} if code == 1 else {"exit": code})

    def findings(self) -> Json:
        return {
            "abilities": _by_name(self.abilities),
            "checks": _by_name(self.checks),
            "values": _by_name(self.shapes.values),
            "lists": _by_name(self.shapes.lists),
            "shapes": self.shapes.table(),
        }

    def profile(self, version: str, base: Json, *, is_real: bool, is_logged_in: bool) -> Json:
        quirks = {name: {"value": value} for name, value in self.quirks.items()}
        found = {
            "options": self.options,
            "commands": self.commands,
            "messages": self.messages,
            "quirks": quirks,
        }
        tables = {
            name: _by_name({key: entry and entry | RECORDED for key, entry in table.items()})
            for name, table in found.items()
        }
        inherited = {name: sorted(base[name].keys() - tables[name].keys()) for name in found}
        inherited["options"] = sorted({*inherited["options"], *self.doubtful})
        if self.models:
            tables["models"] = self.models | RECORDED
        else:
            inherited["models"] = list(base["models"]["listed"])
        return {
            "format": 1,
            "version": version,
            "extends": base["version"],
            "recorded": {
                "real": is_real,
                "logged_in": is_logged_in,
                "inherited": {name: keys for name, keys in inherited.items() if keys},
                **self.findings(),
            },
            **tables,
        }


def _by_name(table: Mapping[Any, Any]) -> Json:
    return dict(sorted(table.items()))
