"""Bounded buffers for bytes that arrive in pieces."""

from ..errors import ErrorKind, TurnError
from ..limits import in_words


class Lines:
    """Splits on LF alone, in linear time."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._unfinished = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        """Raise `TurnError` as soon as a line passes the limit, since it may never end."""
        first, *others = data.split(b"\n")
        self._unfinished += first
        if max(map(len, (self._unfinished, *others))) > self._limit:
            self._unfinished.clear()
            message = f"a line of JSON is longer than {in_words(self._limit)}"
            raise TurnError(ErrorKind.BAD_REPLY, message)
        if not others:
            return []
        finished, self._unfinished = bytes(self._unfinished), bytearray(others.pop())
        return [finished, *others]

    def close(self) -> list[bytes]:
        """The last line, if it had no newline."""
        return self.feed(b"\n") if self._unfinished else []


class Tail:
    """Keeps the last bytes of a stream."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._data = bytearray()

    def feed(self, data: bytes) -> None:
        self._data += data
        del self._data[: -self._limit]

    def clear(self) -> None:
        self._data.clear()

    @property
    def text(self) -> str:
        return self._data.decode(errors="replace")
