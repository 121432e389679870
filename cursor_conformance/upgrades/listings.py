"""Reads the CLI's `--help` and its list of models. Descriptions are left out. No I/O."""

import json
import re

from ..attempts import Json
from ..terminal import without_colour

STRING = r'"(?:[^"\\]|\\["\\/nrt])*"'
# Commander writes a real default as JSON, so "(default: current HEAD)" is only prose.
DEFAULT = rf"default: ({STRING}|true|false|0|-?[1-9]\d*|\[\])[,)]"
CHOICES = rf"choices: ((?:{STRING}(?:, )?)+)"
MODEL_ROW = r"(\w\S*) - (.+?)(?:( +)\(((?:current|default)(?:, (?:current|default))?)\))?"


def program(help_text: str) -> list[str]:
    """The program's name and, in a command's own help, that command's."""
    line = re.search(r"(?m)^Usage: ([^[<\n]*)", without_colour(help_text))
    return line[1].split() if line else []


def _rows(help_text: str, title: str) -> list[tuple[str, str]]:
    section = re.search(rf"(?m)^{title}:\n((?: .*\n?|\n)*)", without_colour(help_text))
    rows = re.findall(r"(?m)^  (\S+(?: \S+)*)(.*(?:\n   .*)*)", section[1] if section else "")
    return [(usage, " ".join(description.split())) for usage, description in rows]


def spellings(usage: str) -> list[str]:
    """`-f, --force` and `status|whoami [options]` each have two."""
    return re.findall(r"[^\s,|]+", re.split(r"[<[]", usage)[0])


def placeholder(usage: str) -> str:
    return "".join(re.findall(r"[<[].*", usage))


def options(help_text: str) -> Json:
    found: Json = {}
    for usage, description in _rows(help_text, "Options"):
        if usage.startswith("-") and (name := max(spellings(usage), key=len)) != "--help":
            found[name] = {"usage": usage}
            if choices := re.search(CHOICES, description):
                found[name]["choices"] = list(map(json.loads, re.findall(STRING, choices[1])))
            if defaults := re.findall(DEFAULT, description):
                found[name]["default"] = json.loads(defaults[-1])
    return found


def commands(help_text: str) -> Json:
    usages = [usage for usage, _ in _rows(help_text, "Commands") if usage[0].isalnum()]
    return {spellings(usage)[0]: {"usage": usage} for usage in usages}


def split_spinner(output: str) -> tuple[str, str]:
    """Older builds draw a spinner and erase it, also into a pipe."""
    spinner, erase, rest = output.rpartition("\x1b[G")
    return spinner + erase, rest


def models(output: str) -> tuple[Json, str | None]:
    """The profile's table, and the gap before a marker such as `(default)`."""
    lines = without_colour(output).splitlines()
    rows = [row for line in lines if (row := re.fullmatch(MODEL_ROW, line.strip()))]
    default = next((row for row in rows if "default" in (row[4] or "")), None)
    table = {"default": default[1] if default else "auto", "listed": {r[1]: r[2] for r in rows}}
    return table, default[3] if default else None
