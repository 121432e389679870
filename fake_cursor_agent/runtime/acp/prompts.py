"""Runs the prompts of one ACP session, each on a thread, so that the agent goes on listening."""

import threading

from .. import Json
from ..images import text_in_base64
from ..login import Credential
from ..permissions import Permissions
from ..session import Session
from ..settings import UserSettings, project_permissions
from ..turn import Turn, pick_turn
from .connection import Connection
from .wire import AcpWire

COMMANDS = [{"name": "copy-request-id", "description": "Copy the last request ID to clipboard"}]


class Prompts:
    def __init__(self, connection: Connection, session: Session) -> None:
        self.session = session
        self._connection = connection
        self._wire: AcpWire | None = None
        self._thread: threading.Thread | None = None

    def start(self, request: object, blocks: list[Json], credential: Credential) -> None:
        """A prompt to a busy session cancels the one before it."""
        self.cancel()
        earlier, is_first = self._thread, self._wire is None
        prompt, images = _contents(blocks)
        wire = self._wire = AcpWire(self._connection, self.session, request, prompt)

        def run() -> None:
            if earlier:
                earlier.join()
            cli, workspace = self.session.cli, self.session.workspace
            project = project_permissions(cli, self.session.options, workspace)
            self.session.permissions = Permissions(self.session, UserSettings(cli), project)
            self.session.begin_turn(prompt, credential, format="acp", request=request)
            if not self.session.chat.turns:
                title = self.session.chat.meta["title"] = " ".join(prompt[:200].split()[:4])
                wire.update({"sessionUpdate": "session_info_update", "title": title})
            if is_first:
                wire.update(
                    {"sessionUpdate": "available_commands_update", "availableCommands": COMMANDS}
                )
            scripted = pick_turn(cli, prompt)
            Turn(self.session, wire, prompt, scripted, images).perform()

        self._thread = threading.Thread(target=self.session.cli.process.guard, args=(run,))
        self._thread.start()

    def cancel(self) -> None:
        if self._wire:
            self._wire.is_cancelled = True
            self._connection.wake()

    def close(self) -> None:
        if self._thread:
            self._thread.join()
        self.session.close()


def _contents(blocks: list[Json]) -> tuple[str, list[str]]:
    """The prompt's text, and the text inside each image. Other blocks vanish."""
    texts, images = [], []
    for block in blocks:
        kind = block["type"]
        if kind == "text":
            texts.append(block["text"])
        elif kind == "resource_link":
            from urllib.parse import unquote

            texts.append(unquote(block["uri"].removeprefix("file://")))
        elif kind == "image":
            images.append(text_in_base64(block["data"]))
    return "\n".join(texts), images
