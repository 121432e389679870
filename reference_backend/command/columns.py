"""Texts side by side, for a terminal."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import zip_longest

from ..terminal import plain

_GAP = " | "
_NARROWEST = 24


def side_by_side(texts: Mapping[str, str], width: int) -> str:
    """A column under each title. Those that do not fit go below."""
    count = max(1, min(len(texts), (width + len(_GAP)) // (_NARROWEST + len(_GAP))))
    cells = max(2, (width - len(_GAP) * (count - 1)) // count)
    titles = list(texts)
    bands = []
    for start in range(0, len(titles), count):
        band = titles[start : start + count]
        heading = [*_rows(band, cells), _GAP.join("-" * cells for _ in band)]
        bands.append("\n".join([*heading, *_rows([texts[title] for title in band], cells)]))
    return "\n\n".join(bands)


def _rows(texts: list[str], cells: int) -> Iterator[str]:
    for row in zip_longest(*(_wrap(text, cells) for text in texts), fillvalue=""):
        yield _GAP.join(line + " " * (cells - _cells(line)) for line in row).rstrip()


def _wrap(text: str, cells: int) -> Iterator[str]:
    """Unlike `textwrap`, this counts cells, of which a Chinese character takes two."""
    for paragraph in plain(text).expandtabs(4).splitlines():
        line, used = "", 0
        for word in re.findall(r" +|[^ ]+", paragraph):
            for piece in [word] if _cells(word) <= cells else word:
                if used + _cells(piece) > cells:
                    yield line.rstrip()
                    line, used, piece = "", 0, piece.lstrip(" ")
                line, used = line + piece, used + _cells(piece)
        yield line


def _cells(text: str) -> int:
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)
