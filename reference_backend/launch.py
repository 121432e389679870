"""A turn with every choice made: all that a transport needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .environment import Environment


@dataclass(frozen=True, slots=True, kw_only=True)
class Launch:
    command: Path
    workspace: Path
    environment: Environment
    prompt: str
    model: str
    resume: str | None
    read_only: bool
    force: bool
    extra_args: Sequence[str] = field(repr=False)
