"""Checks a request's parameters, and words each problem as the real agent does. No I/O."""

from __future__ import annotations

from .. import TYPE_CHECKING, Json

if TYPE_CHECKING:
    from collections.abc import Iterator

TYPE_NAMES = {str: "string", list: "array", int: "number"}
STDIO_SERVER = {"name": str, "command": str, "args": list, "env": list}
HTTP_SERVER = {"name": str, "url": str, "headers": list}
PAIR = {"name": str, "value": str}


def param_problems(params: object, required: Json, *path: object) -> Iterator[Json]:
    fields = params if isinstance(params, dict) else {}
    for key, kind in required.items():
        value = fields.get(key)
        if not isinstance(value, kind) or (key == "cwd" and "\0" in str(value)):
            place = {"path": [*path, key], "message": "Invalid input"}
            yield {"expected": TYPE_NAMES[kind], "code": "invalid_type", **place}
        elif key in ("mcpServers", "env", "headers"):
            for index, item in enumerate(fields[key]):
                server = HTTP_SERVER if isinstance(item, dict) and "url" in item else STDIO_SERVER
                shape = server if key == "mcpServers" else PAIR
                yield from param_problems(item, shape, *path, key, index)
