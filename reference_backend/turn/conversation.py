"""The course of a turn, from the caller's request to the transport, and what carries over."""

from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

import anyio

from ..config.options import Mode
from ..config.repository import Repository
from ..config.user_config import UserConfig
from ..errors import TurnError, invalid
from ..mcp.approvals import lend_to_account
from ..mcp.config import configured_servers, refuse_clashes
from ..mcp.health import check_urls
from ..mcp.servers import FUNCTIONS_SERVER, possible_secrets, servers_not_loaded
from ..process.discovery import find_cli
from ..settings import Settings
from ..tasks import Callbacks
from .chats import Chat, compose
from .policy import private_reads, refuse_unhonoured, turn_config
from .progress import Progress
from .request import Request, load_images
from .transport import Launch, Transport, refuse_old_build


class Conversation:
    """One chat. Nothing of it carries over to another."""

    def __init__(
        self, workspace: Path, chat_id: str | None, mode: Mode, transport: Transport
    ) -> None:
        self.workspace = workspace
        self.chat_id = chat_id
        self._mode = mode
        self._transport = transport
        self._unrecorded_system_prompt: str | None = None

    def of_chat(self, chat_id: str | None) -> "Conversation":
        return Conversation(self.workspace, chat_id, self._mode, self._transport)

    async def take_turn(self, request: Request, settings: Settings, progress: Progress) -> None:
        """Return once `progress` has succeeded, or raise `TurnError` or `OSError`."""
        if request.system_prompt is not None:
            self._unrecorded_system_prompt = request.system_prompt
        launch = await self._prepare(request, settings)
        ledger = self._transport.ledger(self.workspace, launch.environment)
        chat = ledger.open(self.chat_id)
        if request.model is None and chat.model:
            launch = _with_model(launch, chat.model)
        answers = request.on_questions is not None
        message = compose(chat, request.prompt, self._unrecorded_system_prompt, answers=answers)

        def record(chat_id: str, state: Chat) -> bool:
            state = replace(state, model=progress.model or state.model)
            return ledger.record(chat_id, state, ok=progress.succeeded)

        if request.model is not None or message.sent.system_prompt != chat.system_prompt:
            # From here on the caller knows the id, and may resume it even if we are killed.
            progress.on_started = lambda chat_id: record(chat_id, message.sent)
        try:
            await self._run(
                replace(launch, prompt=message.text, may_start_anew=chat.blank), progress
            )
        except TurnError as error:
            if not progress.session:
                refuse_old_build(launch, error)
            raise
        finally:
            progress.on_started = lambda chat_id: None
            after = message.kept if progress.succeeded else message.sent
            after = replace(after, growth=after.growth + progress.growth)
            if progress.session and record(progress.session, after):
                self.chat_id, self._unrecorded_system_prompt = progress.session, None

    async def _prepare(self, request: Request, settings: Settings) -> Launch:
        mode: Mode = "chat" if request.read_only else self._mode
        kind = {"read_only": mode != "code", "over_acp": self._transport.name == "acp"}
        if not self.workspace.is_dir():
            raise invalid(f"the workspace {self.workspace} is not a folder")
        images = {}
        if request.images:
            images = await anyio.to_thread.run_sync(load_images, request.images)
        cli = await find_cli(settings)
        environment, settings = cli.environment, cli.settings
        user_config = UserConfig.read(environment)
        refuse_unhonoured(request, settings, user_config, **kind)
        repository = Repository.around(self.workspace, environment.user.home)
        config = turn_config(user_config, repository, settings, **kind)
        return Launch(
            command=cli.command,
            workspace=self.workspace,
            repository=repository,
            environment=environment,
            user_config=user_config,
            config=config.adding(
                allow=request.allow, deny=[*request.deny, *private_reads(environment, settings)]
            ),
            settings=settings,
            request=request,
            prompt=request.prompt,
            images=images,
            resume=self.chat_id,
            session_mode=self._mode,
            mode=mode,
            callbacks=Callbacks(self._transport),
        )

    async def _run(self, launch: Launch, progress: Progress) -> None:
        request, environment = launch.request, launch.environment
        lend_to_account(environment, launch.repository.root)
        async with AsyncExitStack() as stack:
            servers = {}
            if launch.has_tools:
                reserved = [FUNCTIONS_SERVER] if request.functions else []
                servers = configured_servers(
                    launch.settings, self.workspace, environment.user, request.mcp_config, reserved
                )
                refuse_clashes([*servers, *reserved], launch.repository)
                await check_urls(servers)
            if request.functions:
                from ..mcp.functions import serving  # Few turns need it.

                functions = serving(request.functions, launch.callbacks)
                entry, contacted = await stack.enter_async_context(functions)
                servers[FUNCTIONS_SERVER] = entry
            secrets = [value for server in servers.values() for value in possible_secrets(server)]
            ready = replace(
                launch,
                environment=environment.hiding(*secrets),
                config=launch.config.adding(allow=[f"Mcp({name}:*)" for name in servers]),
                servers=servers,
            )
            await self._transport.run_turn(ready, progress)
            if request.functions and not contacted.is_set():
                progress.reject()
                raise servers_not_loaded("the CLI never connected to the functions' server")


def _with_model(launch: Launch, model: str) -> Launch:
    """It is an id already, which no alias may turn into another."""
    request, settings = replace(launch.request, model=model), replace(launch.settings, aliases={})
    return replace(launch, request=request, settings=settings)
