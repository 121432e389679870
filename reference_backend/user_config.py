"""The user's `cli-config.json`. The CLI saves `--model` there, so it only ever gets a copy."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from . import limits
from .environment import Environment
from .files import read_regular
from .permissions import Rules, parse_config

_NAME = "cli-config.json"


@dataclass(frozen=True, slots=True)
class UserConfig:
    content: bytes | None = field(repr=False)
    rules: Rules

    @classmethod
    def read(cls, environment: Environment) -> Self:
        path = environment.config_dir / _NAME
        try:
            content = read_regular(path, limits.CONFIG_BYTES)
        except FileNotFoundError:
            return cls(None, {"allow": [], "deny": []})
        return cls(content, parse_config(content, str(path))[1])

    def unforced(self) -> Self:
        """Without the approval mode that has the effect of `--force`."""
        document = json.loads(self.content or b"{}")
        if document.get("approvalMode") != "unrestricted":
            return self
        return replace(self, content=json.dumps({**document, "approvalMode": "allowlist"}).encode())

    @contextmanager
    def copied(self, environment: Environment) -> Iterator[Environment]:
        """An environment whose config folder is disposable, but whose chats are the user's."""
        chats = environment.config_dir / "chats"
        chats.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix="cursor-backend-", ignore_cleanup_errors=True
        ) as name:
            folder = Path(name)
            (folder / "chats").symlink_to(chats)
            if self.content is not None:
                (folder / _NAME).write_bytes(self.content)
            yield environment.with_config_dir(folder)
