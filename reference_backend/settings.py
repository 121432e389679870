"""How the CLI is run, from one turn to the next."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from . import limits
from .choices import FORCE_MODES, Force
from .config.accounts import Account, account_environment
from .config.configuration import Configuration
from .config.extra_args import split_mcp_args
from .environment import Environment


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """What is left None comes from the configuration file."""

    command: str | os.PathLike[str] | None = None
    force: Force | None = None
    full_access: bool = False
    """The caller's own policy is full access with approvals off."""
    trust_hooks: bool = False
    deny_plugin_mcps: bool | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    extra_args: Sequence[str] | None = field(default=None, repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Added to the CLI's environment after ambient credentials have been cleared from it."""
    queue_timeout: float = limits.QUEUE_SECONDS
    startup_timeout: float = limits.STARTUP_SECONDS
    """For each request that comes before the prompt, over ACP."""
    open_browser: bool = False
    """Let an agent that is signed out open a browser to log in, over ACP."""
    account: Account | str | None = None
    """A string names an account in the configuration file. None is the stored login."""
    config_file: str | os.PathLike[str] | None = None
    key_variables: Sequence[str] = ()
    """Variables that hold the keys of accounts, and that no CLI gets."""

    def __post_init__(self) -> None:
        if self.force not in (None, *FORCE_MODES):
            raise ValueError(f"force must be one of {', '.join(FORCE_MODES)}, not {self.force!r}")
        if isinstance(self.extra_args, str):
            raise TypeError("extra_args must be a list of arguments, not one string")
        if not all(isinstance(argument, str) for argument in self.extra_args or ()):
            raise TypeError("extra_args must be a list of strings")
        for name in ("queue_timeout", "startup_timeout"):
            if not isinstance(getattr(self, name), int | float):
                raise TypeError(f"{name} must be a number of seconds")
        _check_env(self.env)

    def configuration(self) -> Configuration:
        """Read the configuration file. Raises `TurnError`."""
        return Configuration.read(self.config_file, Environment.build(os.environ, self.env))

    def resolved(self) -> Self:
        """These settings over the file's, as it is now. Raises `TurnError`."""
        file = self.configuration()
        account, deny = self.account, self.deny_plugin_mcps
        if isinstance(account, str):
            account = file.account(account, {**os.environ, **self.env})
        return replace(
            self,
            command=file.command if self.command is None else self.command,
            force=self.force or file.force,
            deny_plugin_mcps=file.deny_plugin_mcps if deny is None else deny,
            aliases={**file.aliases, **self.aliases},
            extra_args=file.extra_args if self.extra_args is None else self.extra_args,
            account=account,
            key_variables=tuple(dict.fromkeys([*self.key_variables, *file.key_variables])),
        )

    def environment(self) -> Environment:
        """The CLI's, for resolved settings. Makes an account's home, so it may raise `OSError`."""
        if isinstance(self.account, str):
            raise TypeError("the account is still a name: call resolved() first")
        user = Environment.build(os.environ, self.env).without(self.key_variables)
        return account_environment(self.account, user) if self.account else user

    @property
    def cli_args(self) -> list[str]:
        """The extra arguments, less those that the tool bridge takes."""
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
