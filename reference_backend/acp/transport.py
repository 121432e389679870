"""Run turns on one agent, and replace it when it has died or no longer fits."""

from pathlib import Path

import anyio

from .. import limits
from ..config.options import TransportName
from ..errors import TurnError
from ..events import Started
from ..mcp.health import contact_entry, unanswered, was_contacted, watched
from ..mcp.servers import session_entries
from ..process.wire import mapping
from ..turn.chats import Ledger, lost
from ..turn.progress import Progress
from ..turn.transport import Launch, Transport
from .agent import Agent, change_model, unsupported
from .connection import Connection
from .prompt import run_prompt
from .rpc import AUTHENTICATION_REQUIRED, RpcError


class AcpTransport(Transport):
    name: TransportName = "acp"
    ledger = Ledger

    def __init__(self) -> None:
        self._agent: Agent | None = None
        self._conditions: object = None

    @property
    def has_agent(self) -> bool:
        return self._agent is not None

    async def dismiss(self) -> None:
        try:
            if self._agent:
                await self._agent.connection.aclose()
        finally:
            self._agent = None

    async def run_turn(self, launch: Launch, progress: Progress) -> None:
        agent = self._agent
        if agent and agent.connection.idle and agent.session_id == launch.resume:
            if self._conditions == _conditions(launch):
                agent.connection.forget_output()
                try:
                    return await self._attempt(agent, launch, progress)
                except TurnError:
                    # It may have died since the last turn. Until the prompt, nothing is spent.
                    if progress.session or not agent.connection.has_died:
                        raise
            elif not agent.capabilities.get("loadSession"):
                raise unsupported(
                    "a change of rules or servers restarts the CLI, and this build cannot then "
                    "load the chat"
                )
        await self.dismiss()
        connection = Connection(launch, launch.workspace, launch.config, launch.project_flags)
        self._agent, self._conditions = Agent(connection, launch.settings), _conditions(launch)
        return await self._attempt(self._agent, launch, progress)

    async def _attempt(self, agent: Agent, launch: Launch, progress: Progress) -> None:
        agent.settings = launch.settings
        try:
            if not agent.is_ready:
                await _start_up(agent, launch)
            takes = mapping(agent.capabilities.get("promptCapabilities"))
            if launch.images and takes.get("image") is not True:
                raise unsupported("it takes no images")
            await agent.set_mode(launch.mode)
            progress.model = await change_model(agent, launch.request)
            assert agent.session_id
            progress.emit(Started(agent.session_id, agent.offer.current_name))
            await run_prompt(agent, launch, progress)
            if failure := unanswered(launch.servers, agent.connection.environment.config_dir):
                progress.reject()
                agent.is_ready = False  # The next agent starts the server again.
                raise failure
        except RpcError as error:
            raise agent.failure(error) from None
        finally:
            if not progress.succeeded:
                progress.diagnostics = agent.connection.diagnostics
            # The login is read at spawn, so an agent that could not start up is of no more use.
            if not (self.is_open and agent.is_ready and agent.connection.idle):
                await self.dismiss()


def _conditions(launch: Launch) -> object:
    """What an agent takes in only as it starts."""
    settings, config = launch.settings, launch.config
    return (
        (launch.command, launch.environment.variables, settings.cli_args, launch.servers),
        (config.rules, config.approval_mode, launch.project_flags),
    )


async def _start_up(agent: Agent, launch: Launch) -> None:
    await agent.initialize(files=launch.session_mode == "code")
    folder = agent.connection.environment.config_dir
    if launch.servers:
        agent.servers = session_entries(watched(launch.servers, folder) | contact_entry(folder))
    try:
        await _open_chat(agent, launch)
    except RpcError as error:
        if error.code != AUTHENTICATION_REQUIRED:
            raise
        await agent.log_in(error)
        await _open_chat(agent, launch)
    if launch.servers:
        await _wait_for_contact(folder)
    agent.is_ready = True


async def _open_chat(agent: Agent, launch: Launch) -> None:
    if launch.resume:
        refusal = await agent.load_session(launch.workspace, launch.resume)
        if refusal is None:
            return
        if not launch.may_start_anew:
            raise lost(launch.resume, refusal)
    await agent.new_session(launch.workspace)


async def _wait_for_contact(folder: Path) -> None:
    with anyio.move_on_after(limits.CONTACT_SECONDS):
        while not was_contacted(folder):
            await anyio.sleep(limits.POLL_SECONDS)
    if not was_contacted(folder):
        raise unsupported("it ignores a session's MCP servers; update it, or use print mode")
