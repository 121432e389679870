"""An MCP server on the official SDK, over stdio."""

import os
import subprocess
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("test")


@server.tool()
def reveal() -> str:
    return f"{sys.argv[1]} {os.environ['WORD']}"


@server.tool()
def take_turn() -> str:
    argv = [Path(sys.executable).with_name("cursor-backend"), "run", "--json", "Inner"]
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout


server.run()
