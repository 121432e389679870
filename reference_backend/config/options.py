"""How an option is declared, and the words that a caller chooses from.

The options themselves are the fields of `Settings` and, for one turn, of `Request`. The
configuration file's keys, the command's flags and the manual's tables all follow from those.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import field, fields
from typing import Any, Literal, NamedTuple, get_args

TransportName = Literal["print", "acp"]
TRANSPORTS: tuple[TransportName, ...] = get_args(TransportName)

Mode = Literal["code", "plan", "chat"]
"""What a session is for. Only code may change anything."""
MODES: tuple[Mode, ...] = get_args(Mode)
CLI_MODES: dict[Mode, str] = {"code": "agent", "plan": "plan", "chat": "ask"}

Thinking = Literal["off", "low", "medium", "high", "xhigh"]
THINKING_LEVELS: tuple[Thinking, ...] = get_args(Thinking)

Force = Literal["auto", "always", "never"]
FORCE_MODES: tuple[Force, ...] = get_args(Force)

Kind = Literal[
    "text", "texts", "switch", "seconds", "pairs", "program", "arguments", "file",
    "file text", "JSON file", "file or JSON", "variables",
]  # fmt: skip
"""How a value is written. `config/configuration.py` and `command/flags.py` read each kind."""

TURN_COMMANDS = ("run", "broadcast")
WORKSPACE_COMMANDS = (*TURN_COMMANDS, "doctor")
CLI_COMMANDS = (*WORKSPACE_COMMANDS, "describe", "models", "status")
ALL_COMMANDS = (*CLI_COMMANDS, "usage")


class Option(NamedTuple):
    default: object
    meaning: str
    """For `--help` and the manual."""
    kind: Kind | tuple[str, ...]
    """A tuple holds the words to choose from."""
    flag: str = ""
    """With a word for its value, as in `--image FILE`."""
    commands: tuple[str, ...] = ("run",)
    """Those that take the flag."""
    key: str = ""
    """Its name in the configuration file."""

    def field(self) -> Any:
        """With a key the field starts as None, so that the file comes before the default."""
        shown = self.kind not in ("arguments", "variables", "file or JSON")  # These hold secrets.
        start = None if self.key and self.kind != "pairs" else self.default
        return field(default_factory=lambda: copy(start), repr=shown, metadata={"option": self})

    def check(self, name: str, value: Any) -> None:
        """Raises `ValueError`. The forms of lists and files are for their owner to check."""
        if value is None and self.key:
            return
        if isinstance(self.kind, tuple) and value not in (None, *self.kind):
            raise ValueError(f"{name} must be one of {', '.join(self.kind)}, not {value!r}")
        if self.kind == "seconds" and not (isinstance(value, int | float) and value > 0):
            raise ValueError(f"{name} must be a positive number of seconds, not {value!r}")
        if self.kind == "switch" and value not in (None, True, False):  # "false" would be true.
            raise ValueError(f"{name} must be True or False, not {value!r}")
        if self.kind == "pairs" and not (
            isinstance(value, Mapping) and all(isinstance(item, str) for item in value.values())
        ):
            raise ValueError(f"{name} must map names to strings")


def options_of(table: type[Any]) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(table) if each.metadata}
