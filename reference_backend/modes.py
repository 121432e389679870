"""What a session is for. Only code may change anything."""

from typing import Literal, get_args

Mode = Literal["code", "plan", "chat"]
MODES: tuple[Mode, ...] = get_args(Mode)
CLI_MODES: dict[Mode, str] = {"code": "agent", "plan": "plan", "chat": "ask"}
