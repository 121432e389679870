"""The parts of OpenClaw's configuration that the plugin forwards, as the backend's settings."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import Settings
from ..config.extra_args import anchored
from .exec_policy import has_full_access

# Not argv, because `extraArgs` may hold a secret.
VARIABLE = "CURSOR_BACKEND_OPENCLAW"


def take_settings() -> Settings:
    """Removes the variable, so that the CLI and its tools do not inherit it."""
    context = json.loads(os.environ.pop(VARIABLE, "{}"))
    # OpenClaw has held these against the schema in the plugin's manifest.
    plugin: Mapping[str, Any] = context.get("plugin") or {}
    command, extra_args = plugin.get("command"), plugin.get("extraArgs")

    def locate(path: str) -> Path:
        """The current folder is the agent's workspace, which must not supply a program."""
        return Path(context["stateFolder"], os.path.expanduser(path))

    return Settings(
        command=str(locate(command)) if command and os.sep in command else command,
        force=plugin.get("force"),
        deny_plugin_mcps=plugin.get("denyPluginMcps"),
        aliases=plugin.get("modelAliases", {}),
        extra_args=None if extra_args is None else anchored(extra_args, locate),
        full_access="policy" in context and has_full_access(context["policy"]),
    )
