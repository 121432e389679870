"""What a turn runs in, whatever the transport."""

from __future__ import annotations

from . import TYPE_CHECKING, Json, new_uuid
from .chats import Chat
from .cli import Cli
from .hooks import Hook, load_hooks
from .login import Credential, email
from .options import starting_mode
from .permissions import Permissions
from .rule_files import RuleFiles
from .settings import plugin_folders, server_name

if TYPE_CHECKING:
    from .mcp.client import Server


class Session:
    permissions: Permissions
    rule_files: RuleFiles
    hooks: list[Hook]
    email: str
    request_id: str

    def __init__(
        self, cli: Cli, options: Json, workspace: str, chat: Chat, *, over_acp: bool = False
    ) -> None:
        self.cli = cli
        self.options = options
        self.over_acp = over_acp
        self.plugins = plugin_folders(cli, options, over_acp=over_acp)
        self.workspace = workspace
        self.chat = chat
        self.model = "auto"
        self.mode = starting_mode(options)
        self.wants_sandbox = False
        self.servers: dict[str, Server] = {}

    def begin_turn(self, prompt: str, credential: Credential, **details: object) -> None:
        """Takes in the rules and hooks as they are now, and logs the turn."""
        cli, workspace = self.cli, self.workspace
        self.rule_files = RuleFiles(cli, workspace)
        self.hooks = load_hooks(self)
        self.request_id, self.email = new_uuid(), email(credential.account)
        cli.log.write(
            "turn",
            prompt=prompt,
            session=self.chat.id,
            workspace=workspace,
            model=self.model,
            mode=self.mode,
            force=self.permissions.force,
            auth=credential.source,
            account=credential.account,
            **details,
            files=cli.log.files(cli.home.dot_cursor(workspace)),
        )

    def full_name(self, server: str) -> str:
        """A model that is told of a server finds it under the name that `--plugin-dir` gave it."""
        brought = (server_name(folder, server) for folder in self.options.get("--plugin-dir", ()))
        return next((name for name in (server, *brought) if name in self.servers), server)

    def mcp_tool(self, args: Json) -> Json | None:
        server = self.servers.get(self.full_name(args["server"]))
        return server.tool(args["tool"]) if server else None

    def close(self) -> None:
        for server in self.servers.values():
            server.close()
