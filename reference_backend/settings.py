"""How the CLI is run, from one turn to the next."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from . import limits

Force = Literal["auto", "always", "never"]
FORCE_MODES: tuple[Force, ...] = get_args(Force)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    command: str | os.PathLike[str] | None = None
    force: Force = "auto"
    full_access: bool = False
    """The caller's own policy is full access with approvals off."""
    trust_hooks: bool = False
    deny_plugin_mcps: bool = True
    aliases: Mapping[str, str] = field(default_factory=dict)
    extra_args: Sequence[str] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Added to the CLI's environment after ambient credentials have been cleared from it."""
    queue_timeout: float = limits.QUEUE_SECONDS
    startup_timeout: float = limits.STARTUP_SECONDS
    """For each request that comes before the prompt, over ACP."""
    open_browser: bool = False
    """Let an agent that is signed out open a browser to log in, over ACP."""

    def __post_init__(self) -> None:
        if self.force not in FORCE_MODES:
            raise ValueError(f"force must be one of {', '.join(FORCE_MODES)}, not {self.force!r}")
        if isinstance(self.extra_args, str):
            raise TypeError("extra_args must be a list of arguments, not one string")

    def force_for(self, *, read_only: bool) -> Force:
        """Settle the policy for one turn. What stays `auto` follows the user's Cursor settings."""
        if read_only:
            return "never"
        return "always" if self.force == "auto" and self.full_access else self.force
