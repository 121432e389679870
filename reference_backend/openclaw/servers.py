"""OpenClaw's MCP config, less the hints that only Claude Code takes."""

import json
from pathlib import Path

from .. import McpConfig

_HINTS = ("alwaysLoad", "timeout")


def read_mcp_config(path: Path) -> McpConfig:
    servers = json.loads(path.read_bytes())["mcpServers"]
    return {
        "mcpServers": {
            name: {key: value for key, value in server.items() if key not in _HINTS}
            for name, server in servers.items()
        }
    }
