"""How the CLI is run, from one turn to the next."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

from . import limits
from .config.accounts import Account, account_environment
from .config.configuration import Configuration
from .config.environment import Environment
from .config.extra_args import split_mcp_args
from .config.options import (
    ALL_COMMANDS,
    CLI_COMMANDS,
    FORCE_MODES,
    TURN_COMMANDS,
    WORKSPACE_COMMANDS,
    Force,
    Option,
    options_of,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """What is left None comes from the configuration file."""

    command: str | os.PathLike[str] | None = Option(
        None,
        "The path of Cursor's CLI, if it is not on PATH or in ~/.local/bin.",
        "program",
        "--command PATH",
        CLI_COMMANDS,
        "command",
    ).field()
    force: Force | None = Option(
        "auto",
        "Whether tools run without approval. With auto, they do under full access.",
        FORCE_MODES,
        "--force",
        key="force",
    ).field()
    full_access: bool = Option(
        False, "Let the agent run everything that is not denied.", "switch", "--full-access"
    ).field()
    trust_hooks: bool = Option(
        False, "Let the workspace's hooks run.", "switch", "--trust-hooks", WORKSPACE_COMMANDS
    ).field()
    trust_permissions: bool = Option(
        False,
        "Let the workspace's own files widen what the agent may do.",
        "switch",
        "--trust-permissions",
        WORKSPACE_COMMANDS,
    ).field()
    owns_workspace: bool = Option(
        False,
        "Keep MCP servers in the workspace, which must belong to your program.",
        "switch",
        "--owns-workspace",
    ).field()
    deny_plugin_mcps: bool | None = Option(
        True, "Deny the MCP tools of Cursor's plugins.", "switch", key="denyPluginMcps"
    ).field()
    aliases: Mapping[str, str] = Option(
        {}, "Your own model aliases.", "pairs", "--alias NAME=MODEL", TURN_COMMANDS, "modelAliases"
    ).field()
    extra_args: Sequence[str] | None = Option(
        (), "More arguments for the CLI.", "arguments", "--extra-arg ARG", key="extraArgs"
    ).field()
    env: Mapping[str, str] = Option(
        {},
        "Variables to pass to the CLI, even an API key.",
        "variables",
        "--keep-env NAME",
        CLI_COMMANDS,
    ).field()
    hide_env: Sequence[str] = Option(
        (),
        "Variables that the CLI does not get. A * stands for any text.",
        "texts",
        "--hide-env NAME",
        CLI_COMMANDS,
    ).field()
    startup_timeout: float = Option(
        limits.STARTUP_SECONDS,
        "How long the CLI may take to start a turn. Over ACP, each step of starting gets this "
        "long.",
        "seconds",
        "--startup-timeout",
        TURN_COMMANDS,
    ).field()
    open_browser: bool = Option(
        False, "Over ACP, log in with a browser if need be.", "switch", "--open-browser"
    ).field()
    account: Account | str | None = Option(
        None, "Use this account, and not the stored login.", "text", "--account NAME", ALL_COMMANDS
    ).field()
    config_file: str | os.PathLike[str] | None = Option(
        None, "The configuration file, in place of the usual one.", "file", "--config", ALL_COMMANDS
    ).field()
    key_variables: Sequence[str] = ()
    """Variables that hold the keys of accounts, and that no CLI gets."""
    key_files: Sequence[Path] = ()
    """Files that hold them, and that no agent may read."""

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            option.check(name, value := getattr(self, name))
            if option.kind in ("texts", "arguments") and (
                isinstance(value, str) or not all(isinstance(item, str) for item in value or ())
            ):
                raise TypeError(f"{name} must be a list of strings")
        if not isinstance(self.hide_env, Collection):
            raise TypeError("hide_env must be a list of strings")
        _check_env(self.env)

    def configuration(self) -> Configuration:
        """Read the configuration file. Raises `TurnError`."""
        return Configuration.read(
            self.config_file, Environment.build(os.environ, self.env), OPTIONS
        )

    def resolved(self) -> Self:
        """These settings over the file's, as it is now. Raises `TurnError`."""
        file = self.configuration()
        values: dict[str, Any] = {}
        for name, option in OPTIONS.items():
            if option.kind == "pairs":
                values[name] = {**file.values.get(name, {}), **getattr(self, name)}
            elif getattr(self, name) is None:
                values[name] = file.values.get(name, option.default)
        if isinstance(self.account, str):
            values["account"] = file.account(self.account, {**os.environ, **self.env})
        for name, kind in (("key_variables", str), ("key_files", Path)):
            places = (place for _, place in file.accounts.values() if isinstance(place, kind))
            values[name] = tuple(dict.fromkeys([*getattr(self, name), *places]))
        return replace(self, **values)

    def environment(self) -> Environment:
        """The CLI's, for resolved settings. Makes an account's home, so it may raise `OSError`."""
        if isinstance(self.account, str):
            raise TypeError("the account is still a name: call resolved() first")
        hidden = [*self.key_variables, *self.hidden_variables()]
        user = Environment.build(os.environ, self.env).without(hidden)
        return account_environment(self.account, user) if self.account else user

    def hidden_variables(self) -> set[str]:
        """The names that `hide_env` matches. What `env` gives is passed on purpose."""
        names = {name for p in self.hide_env for name in os.environ if fnmatchcase(name, p)}
        return names - self.env.keys()

    @property
    def cli_args(self) -> list[str]:
        """The extra arguments, less those that name MCP configs."""
        return split_mcp_args(self.extra_args or ())[0]

    @property
    def mcp_args(self) -> list[str]:
        """The MCP configs that the extra arguments name."""
        return split_mcp_args(self.extra_args or ())[1]

    def force_for(self, *, read_only: bool) -> Force:
        """Settle the policy for one turn. What stays `auto` follows the user's Cursor settings."""
        if read_only:
            return "never"
        force = self.force or "auto"
        return "always" if force == "auto" and self.full_access else force


OPTIONS = options_of(Settings)


def _check_env(env: object) -> None:
    """Errors show no value, because it may be a secret."""
    if not isinstance(env, Mapping):
        raise TypeError("env must map names to strings")
    for position, (name, value) in enumerate(env.items(), 1):
        if not (isinstance(name, str) and name) or "=" in name or "\0" in name:
            raise ValueError(f"key {position} of env is not the name of a variable")
        if not isinstance(value, str):
            raise TypeError(f"env[{name!r}] must be a string, not {type(value).__name__}")
        if "\0" in value:
            raise ValueError(f"env[{name!r}] holds a NUL character")
