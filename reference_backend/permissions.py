"""Cursor's allow and deny rules, as `cli-config.json` and a project's `cli.json` hold them."""

import json
from typing import Any

from .errors import ErrorKind, TurnError

Rules = dict[str, list[str]]
"""The rules under "allow" and under "deny"."""


def parse_config(data: bytes, name: str) -> tuple[dict[str, Any], Rules]:
    """The whole document, and its rules."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise _bad(name, f"it is not valid JSON ({error})") from None
    if not isinstance(document, dict):
        raise _bad(name, "it is not a JSON object")
    permissions = document.get("permissions", {})
    if not isinstance(permissions, dict):
        raise _bad(name, '"permissions" is not an object')
    rules = {side: permissions.get(side, []) for side in ("allow", "deny")}
    for side, entries in rules.items():
        if not isinstance(entries, list) or not all(isinstance(rule, str) for rule in entries):
            raise _bad(name, f'"permissions.{side}" is not a list of strings')
    return document, rules


def render_config(document: dict[str, Any], rules: Rules) -> bytes:
    permissions = {**document.get("permissions", {}), **rules}
    text = json.dumps({**document, "permissions": permissions}, indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def _bad(name: str, problem: str) -> TurnError:
    return TurnError(ErrorKind.BAD_CONFIG, f"{name} was left as it is, because {problem}")
