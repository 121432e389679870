"""Reading the CLI's JSON, whose shape is never taken on trust."""

import json
from collections.abc import Iterator
from typing import Any

import orjson

from .. import limits
from .buffers import Lines, Tail

Json = dict[str, Any]

_PADDING = " \t\r\ufeff"


class Messages:
    """From bytes to JSON objects, one a line."""

    def __init__(self) -> None:
        self.noise = Tail(limits.STDERR_BYTES)
        """Lines of plain text, which may explain a failure."""
        self._lines = Lines(limits.LINE_BYTES)

    def feed(self, data: bytes) -> Iterator[Json]:
        return self._objects(self._lines.feed(data))

    def close(self) -> Iterator[Json]:
        return self._objects(self._lines.close())

    def _objects(self, lines: list[bytes]) -> Iterator[Json]:
        for line in lines:
            try:
                message = orjson.loads(line) if _is_shallow(line) else None
            except ValueError:
                message = None
            if type(message) is dict or (message := self._untidy(line)) is not None:
                yield message

    def _untidy(self, line: bytes) -> Json | None:
        """orjson refuses a BOM, bad UTF-8, and half a character, which JavaScript can write."""
        text = line.decode("utf-8", "replace").strip(_PADDING)
        if text[:1] != "{":
            self.noise.feed(line + b"\n")
            return None
        try:
            return dict(json.loads(text))
        except (ValueError, RecursionError):
            return None  # A broken message may hold the prompt or a file, and explains nothing.


def _is_shallow(line: bytes) -> bool:
    """orjson goes deeper than Python can follow, while `json` stops where Python would."""
    return len(line) < 1000 or line.count(b"{") + line.count(b"[") < 500


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def block_text(block: object) -> str:
    if isinstance(block, dict) and block.get("type") == "text":
        return string(block.get("text"))
    return ""
