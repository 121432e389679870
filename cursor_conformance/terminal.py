"""Makes other programs' text safe and short enough to show."""

import json
import re

LONGEST_QUOTE = 300
LONGEST_MESSAGE = 2000
CONTROLS = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def quoted(text: str) -> str:
    return json.dumps(text.strip(), ensure_ascii=False)


def cut(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return f"{text[: longest // 3]} … {text[-longest * 2 // 3 :]}"


def shortened(message: str) -> str:
    """Cuts the middle out of each long quotation. Redact first, or half a secret could stay."""
    message = re.sub(r'"(?:[^"\\]++|\\.)*+"', lambda match: cut(match[0], LONGEST_QUOTE), message)
    return cut(message, LONGEST_MESSAGE)


def printable(text: str) -> str:
    """Control characters are spelled out, so that they cannot steer a terminal."""
    return re.sub(CONTROLS, lambda match: ascii(match[0])[1:-1], text)
