"""Reading the CLI's JSON, whose shape is never taken on trust."""

import json
from typing import Any

from .buffers import Tail

Json = dict[str, Any]


def parse_line(line: bytes, noise: Tail) -> Any:
    """The line's value, or None. A line of plain text goes to `noise`."""
    text = line.decode(errors="replace").removeprefix("\ufeff")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        # A broken message may hold the prompt or a file, and explains nothing.
        if not text.startswith("{"):
            noise.feed(line + b"\n")
        return None


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def block_text(block: object) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
    return ""
