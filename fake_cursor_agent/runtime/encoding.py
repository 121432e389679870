"""JSON, ids and small files, written the way the CLI writes them."""

import json
import os
import time

from . import Json

compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def new_uuid() -> str:
    digits = os.urandom(16).hex()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"


def random_text(length: int, alphabet: str) -> str:
    return "".join(alphabet[byte % len(alphabet)] for byte in os.urandom(length))


def read_text(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        return file.read()


def read_object(path: str) -> Json:
    with open(path, "rb") as file:
        value = json.load(file)
    if not isinstance(value, dict):
        raise ValueError("expected a JSON object")
    return value


def replace_file(path: str, text: str) -> None:
    """Write all at once, because other calls may be reading."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    with open(draft, "w", encoding="utf-8", errors="replace") as file:
        file.write(text)
    os.replace(draft, path)


def append(path: str, text: str) -> int:
    """Add to a file in one write, so that parallel calls do not interleave. Gives its new size."""
    with open(path, "ab", buffering=0) as file:
        file.write(text.encode(errors="replace"))
        return file.tell()
