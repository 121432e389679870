"""The course of a turn, from the caller's request to the transport, and what carries over."""

from pathlib import Path

import anyio

from .discovery import find_cli
from .extra_args import check_extra_args
from .hooks import refuse_hooks
from .images import load_images
from .instructions import RULE_PATH, full_prompt, rule_file
from .launch import Launch
from .modes import Mode
from .progress import Progress
from .request import Request, invalid
from .settings import Settings
from .staging.edits import DENY_PLUGIN_MCPS, PROJECT_CONFIG, Edit, OwnFile, Permissions
from .staging.lease import staged
from .transports import Transport
from .user_config import UserConfig


class Conversation:
    def __init__(
        self, workspace: Path, chat_id: str | None, mode: Mode, transport: Transport
    ) -> None:
        self.workspace = workspace
        self.chat_id = chat_id
        self._system_prompt: str | None = None
        self._mode = mode
        self._transport = transport

    async def take_turn(self, request: Request, settings: Settings, progress: Progress) -> None:
        """Return once `progress` has succeeded, or raise `TurnError` or `OSError`."""
        settings = settings.resolved()
        mode: Mode = "chat" if request.read_only else self._mode
        check_extra_args(settings.extra_args, read_only=mode != "code")
        if not self.workspace.is_dir():
            raise invalid(f"the workspace {self.workspace} is not a folder")
        images = await anyio.to_thread.run_sync(load_images, request.images)
        environment = settings.environment()
        ledger = self._transport.ledger(self.workspace, environment)
        chat = ledger.open(self.chat_id)
        if request.system_prompt is not None:
            self._system_prompt = request.system_prompt
        restate = self.chat_id is not None and chat.lacks(self._system_prompt)
        staged_images = images if self._transport.stages_images else {}
        launch = Launch(
            command=await find_cli(settings.command, environment),
            workspace=self.workspace,
            environment=environment,
            user_config=UserConfig.read(environment),
            settings=settings,
            request=request,
            prompt=full_prompt(
                request.prompt, list(staged_images), self._system_prompt if restate else None
            ),
            images=images,
            resume=self.chat_id,
            may_start_anew=chat.blank,
            session_mode=self._mode,
            mode=mode,
        )
        edits = self._edits(staged_images, settings, launch.user_config)
        async with staged(self.workspace, edits, environment.state_dir, settings.queue_timeout):
            # Only now, because the turn that we waited for may have written some.
            if not settings.trust_hooks:
                refuse_hooks(self.workspace, environment.user.home)
            try:
                await self._transport.run_turn(launch, progress)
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
