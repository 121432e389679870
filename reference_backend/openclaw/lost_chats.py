"""Chats whose loss has been reported. OpenClaw would go on asking to resume them for ever."""

import os
from pathlib import Path

from ..environment import Environment
from ..files import digest


def is_reported(chat: str) -> bool:
    return _marker(chat).exists()


def mark_reported(chat: str) -> None:
    marker = _marker(chat)
    marker.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker.touch()


def _marker(chat: str) -> Path:
    state = Environment.build(os.environ, {}).state_dir
    return state / "openclaw-lost-chats" / digest(chat)
