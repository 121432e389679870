"""The lines that the driver reads and writes."""

import json
import os
import sys
from collections.abc import AsyncIterator, Mapping
from typing import Any

import anyio

from .. import limits
from ..errors import TurnError, invalid
from ..process.wire import Lines

Fields = dict[str, Any]

# Room for the largest prompt, even if JSON takes six bytes for each of its own.
_REQUEST_BYTES = 8 * limits.PROMPT_BYTES

_FIELD_TYPES: dict[str, type | tuple[type, ...]] = {
    "text": str,
    "model": str,
    "aliases": dict,
    "thinking": str,
    "images": list,
    "system_prompt": str,
    "read_only": bool,
    "full_access": bool,
    "timeout": (int, float),
    "session": str,
    "new_chat": bool,
    "approve": bool,
    "mcp": dict,
    "functions": dict,
    "account": dict,
    "schema": dict,
    "targets": list,
}
_NESTED = ("mcp", "schema")
"""Every other list or object holds only strings."""


async def receive() -> AsyncIterator[Any]:
    lines = Lines(_REQUEST_BYTES)
    while True:
        data = await anyio.to_thread.run_sync(os.read, 0, limits.MIB, abandon_on_cancel=True)
        for line in lines.feed(data) if data else lines.close():
            try:
                yield json.loads(line)
            except (RecursionError, ValueError):
                print("ignored a line that is not JSON", file=sys.stderr)
        if not data:
            return


def send(**message: object) -> None:
    print(json.dumps(message), flush=True)


def verdict(error: TurnError | None, **answer: object) -> Fields:
    return {"ok": False, "error": error.message} if error else {"ok": True, **answer}


def fields_of(message: Mapping[str, Any]) -> Fields:
    fields = {name: message[name] for name in _FIELD_TYPES if message.get(name) is not None}
    if wrong := [name for name, value in fields.items() if not _is_valid(name, value)]:
        raise invalid(f"wrong type of value for {', '.join(wrong)}")
    return fields


def _is_valid(name: str, value: object) -> bool:
    if not isinstance(value, _FIELD_TYPES[name]):
        return False
    if name == "account" and isinstance(value, dict) and set(value) != {"name", "api_key"}:
        return False
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return name in _NESTED or all(isinstance(item, str) for item in items)
