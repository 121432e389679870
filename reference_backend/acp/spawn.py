"""Start `cursor-agent acp`, and end it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from ..config.user_config import UserConfig
from ..environment import Environment
from ..path_gate import PathGate
from ..settings import Settings
from ..staging.git import project_root
from ..tasks import task_group
from .agent import Agent
from .connection import Connection
from .desk import Desk


@asynccontextmanager
async def spawned(
    command: Path, workspace: Path, environment: Environment, config: UserConfig, settings: Settings
) -> AsyncIterator[tuple[Agent, PathGate]]:
    if not settings.open_browser:
        environment = environment.adding(NO_OPEN_BROWSER="1")
    environment.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    root = project_root(workspace)
    with (
        config.copied(environment, "acp-sessions") as private,
        PathGate(root, environment.state_dir / "audit.jsonl") as gate,
    ):
        async with task_group() as tasks:
            connection = Connection(private)
            connection.on_request = Desk(connection.rpc, gate, tasks).receive
            tasks.start_soon(connection.run, [str(command), *settings.cli_args, "acp"], workspace)
            try:
                yield Agent(connection, settings), gate
            finally:
                await connection.close()
