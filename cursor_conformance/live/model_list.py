"""Reads the CLI's list of models. No I/O."""

import re
from dataclasses import dataclass, field

from ..terminal import without_colour

ROW = r"(\w\S*) - (.+)"
MARKER = r"(?<! )( +)\(((?:current|default)(?:, (?:current|default))?)\)$"


@dataclass
class ModelList:
    # Each model's name, by its id.
    names: dict[str, str] = field(default_factory=dict)
    default: str = "auto"
    # The spaces before `(default)`, if a model is marked so.
    gap: str | None = None


def read_models(output: str) -> ModelList:
    models = ModelList()
    for line in without_colour(split_spinner(output)[1]).splitlines():
        if row := re.fullmatch(ROW, line.strip()):
            marker = re.search(MARKER, row[2])
            models.names[row[1]] = row[2][: marker.start()] if marker else row[2]
            if marker and "default" in marker[2] and models.gap is None:
                models.default, models.gap = row[1], marker[1]
    return models


def split_spinner(output: str) -> tuple[str, str]:
    """Older builds draw a spinner and erase it, also into a pipe."""
    spinner, erase, rest = output.rpartition("\x1b[G")
    return spinner + erase, rest
