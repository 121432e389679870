"""Makes other programs' text safe and short enough to show."""

import json
import re

LONGEST_QUOTE = 300
CONTROLS = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def quoted(text: str) -> str:
    text = text.strip()
    if len(text) > LONGEST_QUOTE:
        text = f"{text[: LONGEST_QUOTE // 3]} … {text[-LONGEST_QUOTE * 2 // 3 :]}"
    return json.dumps(text, ensure_ascii=False)


def printable(text: str) -> str:
    """Control characters are spelled out, so that they cannot steer a terminal."""
    return re.sub(CONTROLS, lambda match: ascii(match[0])[1:-1], text)
