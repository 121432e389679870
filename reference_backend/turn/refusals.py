"""Some refused tool calls, such as a read, come as ordinary errors."""

import re

_REFUSAL = re.compile(
    r"\A(Permission denied|Hook blocked)|(?i:blocked by permissions configuration)"
)


def is_refusal(error: str) -> bool:
    return bool(_REFUSAL.search(error))
