"""Is the CLI there, and who is logged in? Its own exit status does not say."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from ..config.environment import CREDENTIALS, Environment
from ..errors import ErrorKind, Outcome, TurnError, as_turn_error
from ..models.listing import live_listing
from ..process.causes import explain
from ..process.discovery import find_cli
from ..settings import Settings

_USER = re.compile(r"Logged in as (\S{1,254})")


@dataclass(frozen=True, slots=True)
class Status(Outcome):
    installed: bool | None = None
    """None, here and in `logged_in`, if it could not be found out."""
    logged_in: bool | None = None
    command: str | None = None
    version: str | None = None
    login: Literal["stored", "key"] | None = None
    """What a turn would use."""
    user: str | None = None
    account: str | None = None
    error: TurnError | None = None

    def render(self) -> str:
        words = {True: "yes", False: "no", None: "unknown"}
        by_key = self.logged_in and self.login == "key"
        how = "with an API key or token" if by_key else self.user and f"as {self.user}"
        rows = {
            "Installed": ", ".join(filter(None, [words[self.installed], self.command])),
            "Version": self.version,
            "Account": self.account,
            "Logged in": ", ".join(filter(None, [words[self.logged_in], how])),
        }
        return "\n".join(f"{label:<11}{text}" for label, text in rows.items() if text)


async def read_status(settings: Settings | None = None) -> Status:
    """Spends no tokens and starts no login. A failure is a `Status` too."""
    status = Status()
    try:
        cli = await find_cli(settings)
        has_key = any(map(cli.environment.variables.get, CREDENTIALS))
        status = Status(
            installed=True,
            command=str(cli.command),
            login="key" if has_key else "stored",
            account=cli.environment.account,
        )
        status = replace(status, version=await cli.version())
        # `status` ignores keys, and names no user for a stale login. `models` needs a good one.
        user = None if has_key else stored_user(await cli.ask("status"), cli.environment)
        if user is None:
            await live_listing(cli)
        return replace(status, logged_in=True, user=user)
    except (OSError, TurnError) as error:
        return _failed(status, as_turn_error(error))


def stored_user(said: str, environment: Environment) -> str | None:
    """Whom the output of `cursor-agent status` names."""
    if "Not logged in" in said:
        raise explain(said, environment, TurnError(ErrorKind.NOT_LOGGED_IN, "not logged in"))
    return found[1] if (found := _USER.search(said)) else None


def _failed(status: Status, error: TurnError) -> Status:
    # Only Cursor's CLI complains of the keychain, and it does so before it has been identified.
    installed = {ErrorKind.NOT_INSTALLED: False, ErrorKind.KEYCHAIN_LOCKED: True}
    return replace(
        status,
        installed=installed.get(error.kind, status.installed),
        logged_in=False if error.kind is ErrorKind.NOT_LOGGED_IN else None,
        error=error,
    )
