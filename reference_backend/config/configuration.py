"""The backend's own configuration file."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from .. import limits
from ..choices import FORCE_MODES, Force
from ..environment import Environment
from ..errors import ErrorKind, TurnError
from ..files import escaped, read_regular
from .accounts import Account, check_name
from .documents import Node
from .extra_args import anchored

_KEYS = ("command", "force", "denyPluginMcps", "modelAliases", "extraArgs", "accounts")
_VARIABLE, _FILE = "apiKeyEnv", "apiKeyFile"


@dataclass(frozen=True, slots=True)
class KeySource:
    """Where an account's key is: the name of a variable, or the path of a file."""

    node: Node
    place: str | Path = field(repr=False)

    def read(self, variables: Mapping[str, str]) -> str:
        # The place is not quoted, since a key may have been pasted there by mistake.
        if isinstance(self.place, str):
            if not variables.get(self.place):
                raise self.node.bad("names a variable that is not set")
            return variables[self.place].strip()
        try:
            content = read_regular(self.place, limits.KIB * 64)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise self.node.bad(f"names a file that cannot be read: {cause}") from None
        return content.decode("utf-8-sig", errors="replace").strip()


@dataclass(frozen=True, slots=True)
class Configuration:
    path: Path
    command: str | None = None
    force: Force = "auto"
    deny_plugin_mcps: bool = True
    aliases: Mapping[str, str] = field(default_factory=dict)
    extra_args: Sequence[str] = field(default=(), repr=False)
    accounts: Mapping[str, KeySource] = field(default_factory=dict)

    @classmethod
    def read(cls, given: str | os.PathLike[str] | None, environment: Environment) -> Self:
        """Only the default file may be missing."""
        default = environment.xdg_config / "cursor-backend" / "config.json"
        path = default if given is None else Path(os.path.expanduser(given)).absolute()
        if given is None and not os.path.lexists(path):
            return cls(path)
        found = Node.read(path).members(_KEYS)

        def get(key: str, default: object) -> Node:
            return found.get(key) or Node(default, str(path))

        command = found["command"].text() if "command" in found else None
        extra_args = [node.of(str) for node in get("extraArgs", []).items()]
        return cls(
            path,
            str(_beside(path, command)) if command and os.sep in command else command,
            get("force", "auto").choice(FORCE_MODES),
            get("denyPluginMcps", True).of(bool),
            {name: node.text() for name, node in get("modelAliases", {}).members().items()},
            anchored(extra_args, partial(_beside, path)),
            {n: _key_source(n, node, path) for n, node in get("accounts", {}).members().items()},
        )

    @property
    def key_variables(self) -> tuple[str, ...]:
        return tuple(s.place for s in self.accounts.values() if isinstance(s.place, str))

    def account(self, name: str, variables: Mapping[str, str]) -> Account:
        if name not in self.accounts:
            known = ", ".join(self.accounts) or "none"
            message = f"{self.path} has no account {name!r}; it has {known}"
            raise TurnError(ErrorKind.BAD_CONFIG, message)
        source = self.accounts[name]
        try:
            return Account(name, source.read(variables))
        except ValueError as error:
            raise source.node.bad(f"gives no usable key: {error}") from None


def _key_source(name: str, account: Node, path: Path) -> KeySource:
    try:
        check_name(name)
    except ValueError as error:
        raise account.bad(f"is refused: {error}") from None
    found = account.members((_VARIABLE, _FILE))
    if len(found) != 1:
        raise account.bad(f"needs either {_VARIABLE} or {_FILE}")
    if node := found.get(_FILE):
        return KeySource(node, _beside(path, node.text()))
    node = found[_VARIABLE]
    if not re.fullmatch(r"[A-Za-z_]\w*", node.text(), re.ASCII):
        raise node.bad("must be the name of a variable, with no $")
    return KeySource(node, node.text())


def _beside(file: Path, path: str) -> Path:
    """The current folder is often a workspace, which must not supply a program or the key."""
    return file.parent / os.path.expanduser(escaped(path))
