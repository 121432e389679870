"""Find Cursor's CLI, and ask it what needs no turn."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..config.environment import Environment, programs
from ..config.extra_args import check_cli_args
from ..config.user_config import UserConfig
from ..errors import ErrorKind, TurnError
from ..settings import Settings
from .exchange import probe

_CURSOR_VERSION = re.compile(r"^\d{4}\.\d\d\.\d\d-(?:\d\d-)*[0-9a-f]{7,}$", re.MULTILINE)
_VERSION_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Cli:
    """Every method raises `TurnError` or `OSError`."""

    command: Path
    environment: Environment
    settings: Settings

    async def version(self) -> str:
        return (await self.ask("--version")).strip().partition("\n")[0][:_VERSION_CHARACTERS]

    async def ask(self, question: str, config: UserConfig | None = None) -> str:
        """With an empty config, unless the answer depends on the user's, which may be broken."""
        argv = [str(self.command), question]
        failure = TurnError(ErrorKind.CRASHED, f"`{' '.join(argv)}` failed or did not finish")
        # Outside any workspace, so that nothing which one brings is loaded.
        with (config or UserConfig()).copied(self.environment) as private:
            return await probe(argv, private.config_dir, private, failure)


async def find_cli(settings: Settings | None) -> Cli:
    settings = (settings or Settings()).resolved()
    check_cli_args(settings.cli_args)
    environment = settings.environment()
    if not settings.trust_hooks:  # The CLI would run the workspace's .envrc.
        environment = environment.adding(DIRENV_DISABLE="1")
    return Cli(await _program(settings.command, environment), environment, settings)


async def _program(command: str | os.PathLike[str] | None, environment: Environment) -> Path:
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
    argv = [str(candidate), "--version"]
    try:
        said = await probe(argv, candidate.parent, environment, _not_installed(""))
    except TurnError as error:
        # With a locked keychain even --version fails, and "not installed" would mislead.
        if error.kind is ErrorKind.KEYCHAIN_LOCKED:
            raise
        return False
    return bool(_CURSOR_VERSION.search(said))


def _not_installed(message: str) -> TurnError:
    return TurnError(ErrorKind.NOT_INSTALLED, message)
