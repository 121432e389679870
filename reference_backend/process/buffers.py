"""Bounded buffers for bytes that arrive in pieces."""


class Lines:
    """Splits on LF alone, in linear time. A line over the limit is counted and dropped."""

    def __init__(self, limit: int) -> None:
        self.dropped = 0
        self._limit = limit
        self._pieces: list[bytes] = []
        self._size = 0

    def feed(self, data: bytes) -> list[bytes]:
        *endings, rest = data.split(b"\n")
        lines = []
        for ending in endings:
            self._add(ending)
            if self._size > self._limit:
                self.dropped += 1
            else:
                lines.append(b"".join(self._pieces))
            self._pieces, self._size = [], 0
        self._add(rest)
        return lines

    def close(self) -> list[bytes]:
        """The last line, if it had no newline."""
        return self.feed(b"\n") if self._size else []

    def _add(self, piece: bytes) -> None:
        self._size += len(piece)
        if self._size > self._limit:
            self._pieces.clear()
        else:
            self._pieces.append(piece)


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
