"""A way to talk to the CLI, and all that it is told of a turn."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..config.options import Force, Mode, TransportName
from ..config.repository import Repository
from ..config.user_config import UserConfig
from ..errors import ErrorKind, TurnError
from ..mcp.servers import Server
from ..process.discovery import Cli
from ..tasks import Callbacks
from .chats import Ledger
from .progress import Progress
from .request import Request

NO_PROJECT_CONFIGS = "--disable-project-configs"


@dataclass(frozen=True, slots=True, kw_only=True)
class Launch(Cli):
    workspace: Path
    repository: Repository
    user_config: UserConfig
    config: UserConfig
    """What the CLI gets in place of the user's, with all of this turn's rules."""
    request: Request
    prompt: str
    """The request's prompt, with what the backend adds to it."""
    images: Mapping[str, bytes] = field(repr=False)
    resume: str | None
    may_start_anew: bool = False
    """Nothing is lost if the CLI lacks the chat to resume."""
    session_mode: Mode
    mode: Mode
    callbacks: Callbacks
    servers: Mapping[str, Server] = field(default_factory=dict)

    @property
    def read_only(self) -> bool:
        return self.mode != "code"

    @property
    def has_tools(self) -> bool:
        """Whether the turn gets the caller's servers and functions."""
        return not self.read_only or self.request.tools_when_read_only

    @property
    def force(self) -> Force:
        return self.settings.force_for(read_only=self.read_only)

    @property
    def is_forced(self) -> bool:
        """Whether tools run without approval, by our policy or by the user's Cursor settings."""
        return self.config.is_forced(self.force)

    @property
    def project_flags(self) -> list[str]:
        """The flag is hidden and recent, so it is passed only where it is needed."""
        return [NO_PROJECT_CONFIGS] if self.repository.permission_files() else []


def lacks_flag(error: TurnError, flag: str) -> bool:
    return f"unknown option '{flag}'" in error.message


def refuse_old_build(launch: Launch, error: TurnError) -> None:
    """Without the flag, the repository's lists would replace the user's deny rules and ours."""
    if lacks_flag(error, NO_PROJECT_CONFIGS):
        files = ", ".join(map(str, launch.repository.permission_files()))
        message = f"this build of the CLI is too old to run safely beside {files}"
        raise TurnError(ErrorKind.UNSUPPORTED_OPTION, f"{message}; run `cursor-agent update`")


class Transport(ABC):
    name: TransportName
    ledger: type[Ledger]
    is_open = False
    """While it is, an agent may outlive its turn."""

    @property
    def has_agent(self) -> bool:
        return False

    async def dismiss(self) -> None:  # noqa: B027
        """End the agent that was kept, if there is one."""

    @abstractmethod
    async def run_turn(self, launch: Launch, progress: Progress) -> None:
        """Return once `progress` has succeeded, or raise `TurnError` or `OSError`."""
