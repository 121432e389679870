"""What a conversation needs of a way to talk to the CLI."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

from ..environment import Environment
from .chats import Ledger
from .launch import Launch
from .progress import Progress


class Transport(Protocol):
    stages_images: bool
    """Whether the CLI reads images from the workspace."""
    stages_servers: bool
    """Whether it reads the caller's MCP servers from there."""
    relays_questions: bool
    """Whether the model's questions reach the caller's handler."""

    def opened(self) -> AbstractAsyncContextManager[None]:
        """Within this, a process may outlive its turn."""

    def ledger(self, workspace: Path, environment: Environment) -> Ledger: ...

    async def run_turn(self, launch: Launch, progress: Progress) -> None:
        """Return once `progress` has succeeded, or raise `TurnError` or `OSError`."""
