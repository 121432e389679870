"""Makes other programs' text safe and short enough to show."""

import json
import re

LONGEST_QUOTE = 300
LONGEST_MESSAGE = 2000
# The last two are here because XML forbids them.
CONTROLS = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def quoted(text: str) -> str:
    return json.dumps(text.strip(), ensure_ascii=False)


def squeezed(text: str) -> str:
    """Without colour or white space."""
    # The usual kinds go first, or a long text would be split into millions of words.
    return "".join(without_colour(text).replace(" ", "").replace("\n", "").split())


def cut(text: str, longest: int) -> str:
    """Keeps the start, and more of the end, where the cause of a failure usually is."""
    if len(text) <= longest:
        return text
    start, end = text[: longest // 3], text[longest // 3 - longest :]
    return f"{start} … [{len(text) - longest:,} characters left out] … {end}"


def shortened(message: str) -> str:
    """Cuts the middle out of each long quotation. Redact first, or half a secret could stay."""
    message = re.sub(r'"(?:[^"\\]++|\\.)*+"', lambda match: cut(match[0], LONGEST_QUOTE), message)
    return cut(message, LONGEST_MESSAGE)


def printable(text: str) -> str:
    """Control characters are spelled out, so that they cannot steer a terminal."""
    return re.sub(CONTROLS, lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", r"\n")
