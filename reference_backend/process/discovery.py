"""Find Cursor's CLI."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..config.environment import Environment, programs
from ..errors import ErrorKind, TurnError
from ..text import plain
from .causes import explain
from .exchange import probe

_CURSOR_VERSION = re.compile(r"^\d{4}\.\d\d\.\d\d-(?:\d\d-)*[0-9a-f]{7,}$", re.MULTILINE)


async def find_cli(command: str | os.PathLike[str] | None, environment: Environment) -> Path:
    if command is not None:
        return _explicit(os.path.expanduser(command), environment)
    if found := next(_installed("cursor-agent", environment), None):
        return found
    others = list(_installed("agent", environment))
    for candidate in others:
        if await _is_cursor(candidate, environment):
            return candidate
    message = "Cursor's CLI (cursor-agent) is not on PATH or in ~/.local/bin"
    raise _not_installed(message + "".join(f"; {path} is another program" for path in others))


def _explicit(command: str, environment: Environment) -> Path:
    if os.sep not in command:
        if found := next(_installed(command, environment), None):
            return found
    elif shutil.which(command):
        return Path(command).absolute()
    raise _not_installed(f"the command {command} was not found, or is not executable")


def _installed(name: str, environment: Environment) -> Iterator[Path]:
    user = environment.user
    return map(Path, programs(name, user.variables, f"{user.home}/.local/bin"))


async def _is_cursor(candidate: Path, environment: Environment) -> bool:
    try:
        answer = await probe([str(candidate), "--version"], candidate.parent, environment)
    except TurnError:
        return False
    if answer.ok:
        return bool(_CURSOR_VERSION.search(plain(answer.stdout)))
    # With a locked keychain even --version fails, and "not installed" would mislead.
    error = explain(answer.stderr, environment, _not_installed(""))
    if error.kind is ErrorKind.KEYCHAIN_LOCKED:
        raise error
    return False


def _not_installed(message: str) -> TurnError:
    return TurnError(ErrorKind.NOT_INSTALLED, message)
