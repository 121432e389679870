"""What a turn runs in, whatever the transport."""

from . import Json
from .chats import Chat
from .cli import Cli
from .mcp import Server
from .permissions import Permissions
from .rule_files import RuleFiles


class Session:
    def __init__(
        self, cli: Cli, workspace: str, chat: Chat, model: str, permissions: Permissions
    ) -> None:
        self.cli = cli
        self.workspace = workspace
        self.chat = chat
        self.model = model
        self.permissions = permissions
        self.rule_files = RuleFiles(workspace, cli.home.dot_cursor(workspace, "rules"))
        self.servers: dict[str, Server] = {}

    def mcp_tool(self, args: Json) -> Json | None:
        server = self.servers.get(args["server"])
        return server.tools.get(args["tool"]) if server else None

    def close(self) -> None:
        for server in self.servers.values():
            server.close()
