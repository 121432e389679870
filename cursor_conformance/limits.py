"""How much the harness takes from other programs, and reading their JSON within that."""

import json
import math
from itertools import chain
from pathlib import Path
from typing import Any

# A line from a driver or in a recording, and a file that a scenario looks into.
LONGEST_LINE = LARGEST_FILE = 64 << 20
# Each stream of a host's process, and the lines of a driver.
MOST_OUTPUT = 128 << 20
MOST_LINES = 200_000
KEPT_STDERR = 16_000
# One scenario's call log, and each text in a stored transcript.
LARGEST_LOG = 128 << 20
LONGEST_STORED_TEXT = 64_000
LARGEST_REPORT = 128 << 20
# Seconds past its deadline that a turn may go on while the CLI is still writing.
MOST_OVERTIME = 60
# The tries of one turn that earn a host more time.
MOST_TRIES = 10
# Levels of JSON: few enough for code that recurses over a value.
DEEPEST = 200


class PastLimit(Exception):
    """There can be no verdict."""


def mib(size: int) -> str:
    return f"{size >> 20} MiB"


def read_up_to(path: Path, limit: int) -> bytes:
    """In pieces, because one read would reserve memory for the whole limit."""
    content = bytearray()
    with path.open("rb") as file:
        while piece := file.read(1 << 16):
            content += piece
            if len(content) > limit:
                raise PastLimit(f"{path.name} is larger than the limit of {mib(limit)}")
    return bytes(content)


def parse_json(text: str) -> Any:
    """Raises `ValueError` if it is not JSON."""
    try:
        value = json.loads(text)
        if text.count("{") + text.count("[") <= DEEPEST or not is_too_large(value, DEEPEST):
            return value
    except RecursionError:
        pass
    raise PastLimit(f"nested too deeply, past the limit of {DEEPEST} levels")


def json_or_text(text: str) -> Any:
    """The value that the text holds, or else the text itself."""
    try:
        return parse_json(text)
    except (ValueError, PastLimit):
        return text


def texts_in(value: Any, *, keys: bool = False) -> list[str]:
    """In the order in which they are written."""
    found, waiting = [], [value]
    while waiting:
        if isinstance(item := waiting.pop(), str):
            found.append(item)
        elif isinstance(item, dict):
            waiting += reversed([*chain.from_iterable(item.items())] if keys else item.values())
        elif isinstance(item, list):
            waiting += reversed(item)
    return found


def is_too_large(value: Any, deepest: int, most_values: float = math.inf) -> bool:
    level, count = [value], 0
    for _ in range(deepest + 1):
        if not (outers := [each for each in level if type(each) in (dict, list)]):
            return count > most_values
        level = [x for each in outers for x in (each.values() if type(each) is dict else each)]
        count += len(level)
    return True
