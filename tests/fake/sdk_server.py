"""An MCP server on the official SDK: over stdio, or with `http`, on a port that it prints."""

import os
import socket
import sys

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("sdk")


@server.tool()
def echo(text: str) -> str:
    return f"word-{text}"


@server.tool()
def variable(name: str) -> str:
    return f"word-{os.environ.get(name, 'unset')}"


@server.tool()
def header(name: str, context: Context) -> str:
    return f"word-{context.request_context.request.headers[name]}"


if sys.argv[1:2] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    app = server.streamable_http_app(json_response="json" in sys.argv)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
else:
    server.run()
