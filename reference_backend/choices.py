"""The words that a caller chooses from."""

from typing import Literal, get_args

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
