"""The user's `cli-config.json`. Each run gets a private copy, with that turn's rules."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from .. import limits
from ..errors import TurnError
from ..files import PrivateFolder, read_regular
from ..process.wire import Json
from .documents import Rules, parse_config
from .environment import Environment
from .options import Force

_NAME = "cli-config.json"
_ACP_DEFAULTS = "acp-config.json"
_REMEDY = "running `cursor-agent` once repairs an empty or corrupt file"
# What an account takes over. The rest tells of the user's own login and models.
_POLICY = ("version", "editor", "permissions", "approvalMode", "sandbox", "network")


@dataclass(frozen=True, slots=True)
class UserConfig:
    document: Json = field(default_factory=dict, repr=False)
    rules: Rules = field(default_factory=lambda: {"allow": [], "deny": []})

    @classmethod
    def read(cls, environment: Environment) -> Self:
        path = environment.user.config_dir / _NAME
        try:
            document, rules = parse_config(read_regular(path, limits.CONFIG_BYTES), str(path))
        except FileNotFoundError:
            return cls()
        except TurnError as error:
            raise TurnError(error.kind, f"{error}; {_REMEDY}") from None
        if environment.account:
            document = {k: v for k, v in document.items() if k in _POLICY}
        return cls(document, rules)

    @property
    def approval_mode(self) -> object:
        return self.document.get("approvalMode") or "allowlist"

    def is_forced(self, force: Force) -> bool:
        """Whether tools run without approval, under a turn's policy."""
        return force == "always" or (force == "auto" and self.approval_mode == "unrestricted")

    def unforced(self) -> Self:
        """Neither "Run Everything" nor the reviewer approves a call."""
        return replace(self, document={**self.document, "approvalMode": "allowlist"})

    def adding(self, *, allow: Iterable[str] = (), deny: Iterable[str] = ()) -> Self:
        """More rules, in Cursor's syntax. The CLI lets a deny win, wherever it came from."""
        more = {"allow": allow, "deny": deny}
        rules = {side: list(dict.fromkeys([*self.rules[side], *more[side]])) for side in more}
        return replace(self, rules=rules)

    def save(self, folder: Path) -> None:
        document = {"editor": {"vimMode": False}, **self.document}
        # Without the version, the CLI would replace the file by its defaults.
        document["version"] = document.get("version") or 1
        document["permissions"] = {**document.get("permissions", {}), **self.rules}
        (folder / _NAME).write_text(json.dumps(document))

    @contextmanager
    def copied(self, environment: Environment, chats: str = "chats") -> Iterator[Environment]:
        """An environment whose config folder is disposable, but for the user's `chats` folder."""
        real = environment.config_dir
        (real / chats).mkdir(mode=0o700, parents=True, exist_ok=True)
        with (private := PrivateFolder()):
            folder = Path(private.name)
            (folder / chats).symlink_to(real / chats)
            self.save(folder)
            with suppress(FileNotFoundError):
                defaults = read_regular(real / _ACP_DEFAULTS, limits.CONFIG_BYTES)
                (folder / _ACP_DEFAULTS).write_bytes(defaults)
            yield replace(environment, private=private).adding(CURSOR_CONFIG_DIR=private.name)
