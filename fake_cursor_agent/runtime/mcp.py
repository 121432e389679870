"""Which MCP servers the CLI loads, and a client for those that speak over stdio."""

import json
import os

from . import Json, Unsupported
from .cli import Cli
from .encoding import compact, read_object, read_text, replace_file
from .home import repository_root

PROTOCOL_VERSION = "2025-11-25"


class McpError(Exception):
    pass


class Server:
    def __init__(self, entry: Json, workspace: str) -> None:
        import subprocess

        if "command" not in entry:
            raise Unsupported("MCP servers over HTTP are not simulated")
        inherited = {name: os.environ[name] for name in ("HOME", "PATH") if name in os.environ}
        self._process = subprocess.Popen(
            [entry["command"], *entry.get("args", [])],
            cwd=workspace,
            env=inherited | entry.get("env", {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._requests = 0
        client = {"name": "Cursor", "version": "1.0.0"}
        hello = {"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)
        self._send({"method": "notifications/initialized"})
        self.tools = {tool["name"]: tool for tool in self.request("tools/list", {})["tools"]}

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        try:
            self._process.stdin.write(compact({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._process.stdin.flush()
        except BrokenPipeError:
            raise McpError("MCP error -32000: Connection closed") from None

    def request(self, method: str, params: Json) -> Json:
        assert self._process.stdout
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        for line in self._process.stdout:
            try:
                reply = json.loads(line)
            except ValueError:
                continue
            if (
                isinstance(reply, dict)
                and reply.get("id") == self._requests
                and "method" not in reply
            ):
                if error := reply.get("error"):
                    raise McpError(f"MCP error {error['code']}: {error['message']}")
                return dict(reply["result"])
        raise McpError("MCP error -32000: Connection closed")

    def close(self) -> None:
        self._process.terminate()


def start_servers(
    cli: Cli, workspace: str, options: Json, offered: list[Json]
) -> dict[str, Server]:
    """`offered` come from an ACP client. One that is not approved, or fails, is silently absent."""
    home, root = cli.home, repository_root(os.getcwd())
    entries = _entries(home.dot_cursor(home.root, "mcp.json"))
    if project := _entries(home.dot_cursor(root, "mcp.json")):
        approvals = home.project(root, "mcp-approvals.json")
        entries |= _approved(project, approvals, root, "--approve-mcps" in options)
    for entry in offered:
        pairs = {
            key: {p["name"]: p["value"] for p in entry.get(key, ())} for key in ("env", "headers")
        }
        entries[entry["name"]] = entry | pairs
    servers = {}
    for name, entry in entries.items():
        try:
            servers[name] = Server(entry, workspace)
        except (OSError, McpError):
            continue
    return servers


def _entries(path: str) -> Json:
    try:
        return dict(read_object(path)["mcpServers"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _approved(entries: Json, path: str, root: str, approve_all: bool) -> Json:
    """Approval is stored, and holds only while the entry stays the same."""
    import hashlib

    stamps = {}
    for name, entry in entries.items():
        digest = hashlib.sha256(compact({"path": root, "server": entry}).encode()).hexdigest()
        stamps[name] = f"{name}-{digest[:16]}"
    approvals = json.loads(read_text(path)) if os.path.exists(path) else []
    if approve_all:
        approvals = sorted({*approvals, *stamps.values()})
        replace_file(path, compact(approvals))
    return {name: entry for name, entry in entries.items() if stamps[name] in approvals}
