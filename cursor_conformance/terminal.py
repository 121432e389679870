"""Makes other programs' text safe and short enough to show."""

import json
import re

LONGEST_QUOTE = 300


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def quoted(text: str) -> str:
    text = text.strip()
    if len(text) > LONGEST_QUOTE:
        text = f"{text[: LONGEST_QUOTE // 3]} … {text[-LONGEST_QUOTE * 2 // 3 :]}"
    return json.dumps(text, ensure_ascii=False)


def printable(text: str) -> str:
    """Control characters are spelled out, so that they cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
