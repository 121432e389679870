"""The course of a turn, from the caller's request to the transport, and what carries over."""

import os
from dataclasses import replace
from pathlib import Path

import anyio

from .chats import Ledger
from .discovery import find_cli
from .environment import Environment
from .errors import ErrorKind, TurnError
from .extra_args import check_extra_args
from .hooks import refuse_hooks
from .images import load_images
from .instructions import RULE_PATH, full_prompt, rule_file
from .launch import Launch
from .models.catalogue import Catalogue
from .models.choice import choose_model
from .print_mode.transport import run_turn
from .progress import Progress
from .request import Request, invalid
from .settings import Settings
from .staging.edits import DENY_PLUGIN_MCPS, PROJECT_CONFIG, Edit, OwnFile, Permissions
from .staging.lease import staged
from .user_config import UserConfig


class Conversation:
    def __init__(self, workspace: Path, chat_id: str | None) -> None:
        self.workspace = workspace
        self.chat_id = chat_id
        self._system_prompt: str | None = None
        self._catalogue = Catalogue()

    async def take_turn(self, request: Request, settings: Settings, progress: Progress) -> None:
        """Return once `progress` has succeeded, or raise `TurnError` or `OSError`."""
        check_extra_args(settings.extra_args, read_only=request.read_only)
        if not self.workspace.is_dir():
            raise invalid(f"the workspace {self.workspace} is not a folder")
        images = await anyio.to_thread.run_sync(load_images, request.images)
        environment = Environment.build(os.environ, settings.env)
        ledger = Ledger(self.workspace, environment)
        chat = ledger.open(self.chat_id)
        if request.system_prompt is not None:
            self._system_prompt = request.system_prompt
        restate = self.chat_id is not None and chat.lacks(self._system_prompt)
        command = await find_cli(settings.command, environment)
        config = UserConfig.read(environment)
        force = settings.force_for(read_only=request.read_only)

        async def choose(*, refresh: bool) -> str:
            listing = await self._catalogue.listing(command, environment, config, refresh=refresh)
            return choose_model(request.model, request.thinking, settings.aliases, listing)

        launch = Launch(
            command=command,
            workspace=self.workspace,
            environment=environment,
            prompt=full_prompt(
                request.prompt, list(images), self._system_prompt if restate else None
            ),
            model=await choose(refresh=False),
            resume=self.chat_id,
            read_only=request.read_only,
            force=force == "always",
            extra_args=settings.extra_args,
        )
        edits = self._edits(images, settings, config)
        turn_config = config.unforced() if force == "never" else config
        async with staged(self.workspace, edits, environment.state_dir, settings.queue_timeout):
            # Only now, because the turn that we waited for may have written some.
            if not settings.trust_hooks:
                refuse_hooks(self.workspace, environment.home)
            try:
                await _launch(launch, turn_config, progress)
            except TurnError as error:
                if error.kind is not ErrorKind.UNKNOWN_MODEL or progress.session:
                    raise
                # The cached list may have gone stale, and nothing has been spent yet.
                if (model := await choose(refresh=True)) == launch.model:
                    raise
                await _launch(replace(launch, model=model), turn_config, progress)
            finally:
                if progress.session and ledger.record(
                    progress.session, chat, self._system_prompt, ok=progress.succeeded
                ):
                    self.chat_id = progress.session

    def _edits(
        self, images: dict[str, bytes], settings: Settings, config: UserConfig
    ) -> dict[str, Edit]:
        own_files = {RULE_PATH: rule_file(self._system_prompt), **images}
        edits: dict[str, Edit] = {path: OwnFile(content) for path, content in own_files.items()}
        if settings.deny_plugin_mcps:
            edits[PROJECT_CONFIG] = Permissions([DENY_PLUGIN_MCPS], config.rules)
        return edits


async def _launch(launch: Launch, config: UserConfig, progress: Progress) -> None:
    progress.model = launch.model
    with config.copied(launch.environment) as private:
        await run_turn(replace(launch, environment=private), progress)
