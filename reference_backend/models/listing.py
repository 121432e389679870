"""The account's model list: what `cursor-agent models` prints, kept on disk for a while."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .. import limits
from ..config.environment import CREDENTIALS, Environment
from ..config.user_config import UserConfig
from ..errors import ErrorKind, TurnError
from ..files import digest, load_state, save_state
from ..process.causes import explain
from ..process.discovery import Cli
from ..text import plain

_ROW = re.compile(r"(?P<id>\w[\w.-]*) - (?P<name>.+)")
_MARKERS = re.compile(r"\((current|default)(?:, (current|default))?\)")


@dataclass(frozen=True, slots=True)
class Listing:
    ids: Sequence[str]
    preferred: str = "auto"
    """The model for a turn that names none."""


def parse_listing(output: str) -> Listing:
    ids = []
    marked = {}
    for line in plain(output).splitlines():
        if row := _ROW.fullmatch(line.strip()):
            ids.append(row["id"])
            for markers in _MARKERS.findall(row["name"]):
                marked.update(dict.fromkeys(markers, row["id"]))
    return Listing(ids, marked.get("current") or marked.get("default") or "auto")


def _ladder(pattern: str, efforts: str) -> list[str]:
    return [pattern.format(effort) for effort in efforts.split()]


STATIC_LISTING = Listing(
    [
        "auto",
        "composer-2.5",
        "composer-2.5-fast",
        "gemini-3.5-flash",
        "gpt-5.3-codex",
        "gpt-5.3-codex-fast",
        "claude-4.6-sonnet-medium",
        "claude-4.6-sonnet-medium-thinking",
        *(
            model + speed
            for model in (
                *_ladder("gpt-5.3-codex-{}", "low high xhigh"),
                *_ladder("gpt-5.5-{}", "none low medium high extra-high"),
                *_ladder("claude-opus-4-8-thinking-{}", "low medium high xhigh max"),
                *_ladder("claude-opus-4-8-{}", "low medium high xhigh max"),
                *_ladder("cursor-grok-4.5-{}", "low medium high"),
            )
            for speed in ("", "-fast")
        ),
    ]
)
"""Stands in when the account's own list cannot be had."""


async def live_listing(cli: Cli) -> Listing:
    """The account's own models, asked for now. Raises `TurnError` or `OSError`."""
    said = await cli.ask("models", UserConfig.read(cli.environment))
    if (listing := parse_listing(said)).ids:
        return listing
    # Old builds say only this when they are signed out, and exit 0.
    kind = ErrorKind.NOT_LOGGED_IN if "No models available" in said else ErrorKind.BAD_REPLY
    raise explain(said, cli.environment, TurnError(kind, "the CLI listed no model"))


async def cached_listing(cli: Cli, config: UserConfig, *, refresh: bool) -> Listing:
    key = _cache_key(cli.command, cli.environment, config)
    path = cli.environment.state_dir / "models" / f"{digest(cli.environment.config_dir)}.json"
    match None if refresh else load_state(path):
        # Models come and go with no new build of the CLI, so age counts too.
        case [stored_key, float(fetched_at), [_, *_] as ids, str(preferred)]:
            if stored_key == key and 0 <= time.time() - fetched_at < limits.MODEL_CACHE_SECONDS:
                return Listing([str(model) for model in ids], preferred)
    try:
        listing = await live_listing(cli)
    except TurnError:
        return STATIC_LISTING
    with suppress(OSError):
        save_state(path, [key, time.time(), listing.ids, listing.preferred])
    return listing


def _cache_key(command: Path, environment: Environment, config: UserConfig) -> str:
    """Changes with the CLI's build, the login and the user's default model."""
    # An account's login is its key, and the CLI may store that anew in each run.
    logins = () if environment.account else environment.login_files
    stamps = [_stamp(path) for path in (command, *logins)]
    account = [environment.variables.get(name) for name in (*CREDENTIALS, "CURSOR_API_ENDPOINT")]
    return digest(ascii([stamps, account, config.document]))


def _stamp(path: Path) -> tuple[object, ...]:
    try:
        status = path.stat()
    except OSError:
        return (path,)
    return (os.path.realpath(path), status.st_mtime_ns, status.st_size)
