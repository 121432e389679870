"""The CLI's environment, and the folders that follow from it."""

import os
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ..files import PrivateFolder

CREDENTIALS = ("CURSOR_API_KEY", "CURSOR_AUTH_TOKEN")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8


def programs(name: str, variables: Mapping[str, str], *more: str) -> Iterator[str]:
    """Each one on PATH, and in `more`. A relative entry would let a workspace supply it."""
    folders = filter(os.path.isabs, dict.fromkeys([*os.get_exec_path(variables), *more]))
    return filter(None, (shutil.which(os.path.join(folder, name)) for folder in folders))


@dataclass(frozen=True, slots=True)
class Environment:
    variables: Mapping[str, str] = field(repr=False)
    cleared: tuple[str, ...]
    """Names of the ambient credentials that the CLI does not get."""
    secrets: frozenset[str] = field(repr=False)
    """Values that no message may show."""
    account: str | None = None
    outer: "Environment | None" = None
    """The user's own, if this one is an account's."""
    private: PrivateFolder | None = None
    """The folder that was made for this run of the CLI, if one was."""

    @classmethod
    def build(cls, ambient: Mapping[str, str], added: Mapping[str, str]) -> Self:
        # An ambient key would silently move the turn to another account.
        kept = {name: value for name, value in ambient.items() if name not in CREDENTIALS}
        return cls(
            variables={**kept, **added},
            cleared=tuple(name for name in CREDENTIALS if ambient.get(name) and name not in added),
            secrets=frozenset(
                value
                for name, value in (*ambient.items(), *added.items())
                if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
            ),
        )

    def adding(self, **variables: str) -> Self:
        return replace(self, variables={**self.variables, **variables})

    def hiding(self, *values: str) -> Self:
        long_enough = {value for value in values if len(value) >= _SHORTEST_SECRET}
        return replace(self, secrets=self.secrets | long_enough)

    def without(self, names: Collection[str]) -> Self:
        # A credential that is still here was passed on purpose.
        gone = set(names).difference(CREDENTIALS).intersection(self.variables)
        kept = {name: value for name, value in self.variables.items() if name not in gone}
        return replace(self, variables=kept).hiding(*(self.variables[name] for name in gone))

    @property
    def user(self) -> "Environment":
        return self.outer or self

    @property
    def home(self) -> Path:
        return self._folder("HOME") or Path.home()

    @property
    def xdg_config(self) -> Path:
        return self._folder("XDG_CONFIG_HOME") or self.home / ".config"

    @property
    def config_dir(self) -> Path:
        xdg = None if sys.platform == "darwin" else self._folder("XDG_CONFIG_HOME")
        return self._folder("CURSOR_CONFIG_DIR") or (
            xdg / "cursor" if xdg else self.home / ".cursor"
        )

    @property
    def data_dir(self) -> Path:
        return self._folder("CURSOR_DATA_DIR") or self.home / ".cursor"

    @property
    def login_files(self) -> tuple[Path, ...]:
        """On macOS the CLI ignores `XDG_CONFIG_HOME`."""
        files = (self.xdg_config / "cursor" / "auth.json", self.home / ".cursor" / "auth.json")
        return files[1:] if sys.platform == "darwin" else files

    @property
    def state_dir(self) -> Path:
        """Where the backend keeps its own files."""
        return (self._folder("XDG_STATE_HOME") or self.home / ".local" / "state") / "cursor-backend"

    @property
    def account_dir(self) -> Path:
        """Where it keeps those that no other account may use."""
        return self.state_dir / "accounts" / self.account if self.account else self.state_dir

    def _folder(self, name: str) -> Path | None:
        value = self.variables.get(name)
        return Path(value).absolute() if value else None
