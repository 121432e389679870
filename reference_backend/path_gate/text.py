"""Between a file's bytes and the text that an agent sends or gets."""

import io
from itertools import islice

from ..limits import MIB, in_words
from .refusal import PathRefused

FILE_BYTES = 10 * MIB


def encode(content: str) -> bytes:
    try:
        data = content.encode()
    except UnicodeEncodeError:
        raise PathRefused("the content is not valid Unicode") from None
    check_size(len(data), "content")
    return data


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise PathRefused("the file is not UTF-8 text") from None


def check_size(size: int, what: str) -> None:
    if size > FILE_BYTES:
        raise PathRefused(f"the {what} is larger than {in_words(FILE_BYTES)}")


def select_lines(text: str, line: int | None, limit: int | None) -> str:
    """Only LF ends a line. ACP's schema allows line 0, which is taken as the first."""
    if any(n is not None and (type(n) is not int or n < 0) for n in (line, limit)):
        raise PathRefused("line and limit must be whole numbers, and not negative")
    start = min(max((line or 1) - 1, 0), len(text))
    if not start and limit is None:
        return text
    stop = None if limit is None else start + min(limit, len(text))
    return "".join(islice(io.StringIO(text, newline="\n"), start, stop))
