"""Get a print-mode turn's servers to the CLI, and keep from it those that nobody has approved."""

import fcntl
import os
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio

from ..config.documents import PROJECT_SERVERS, parse_servers, render
from ..config.environment import Environment
from ..errors import ErrorKind, TurnError
from ..files import save_bytes
from ..process.exchange import probe
from ..turn.transport import Launch
from .approvals import unapproved, with_private_lists
from .health import contact_entry, watched
from .servers import file_entries, plugin_rules, write_plugin


@asynccontextmanager
async def delivered(launch: Launch) -> AsyncIterator[tuple[Launch, Path | None]]:
    """Gives the launch with a private config folder, and the plugin to load, if there is one."""
    with ExitStack() as stack:
        environment = stack.enter_context(launch.config.copied(launch.environment))
        folder, plugin, ours = environment.config_dir, None, []
        servers = watched(launch.servers, folder)
        entries, variables = file_entries(servers)
        if servers and _may_write(launch):
            placed = _placed(launch.workspace, entries)
            if await anyio.to_thread.run_sync(stack.enter_context, placed):
                ours = list(servers)
        if servers and not ours:
            rules = plugin_rules(launch.config.rules, servers, environment.home)
            replace(launch.config, rules=rules).save(folder)
            entries, variables = file_entries(servers | contact_entry(folder), private=True)
            plugin = write_plugin(folder, entries)
        environment = environment.adding(**variables)
        brought = unapproved(launch.repository, environment) if launch.is_forced else {}
        foreign = {name: path for name, path in brought.items() if name not in ours}
        if ours or foreign:
            projects = {launch.repository.root, launch.workspace}
            environment = with_private_lists(environment, folder / "data", projects, foreign)
        for name in ours:
            await _approve(name, launch, environment)
        if foreign:
            await _check_switched_off(foreign, launch, environment)
        yield replace(launch, environment=environment), plugin


def _may_write(launch: Launch) -> bool:
    """The CLI reads the file at the git root, and one at home or behind a link is not ours."""
    repository, path = launch.repository, launch.workspace / PROJECT_SERVERS
    is_at_root = launch.workspace == repository.root != repository.home
    return launch.settings.owns_workspace and is_at_root and os.path.realpath(path) == str(path)


async def _approve(name: str, launch: Launch, environment: Environment) -> None:
    failure = TurnError(ErrorKind.AGENT_ERROR, f"the CLI did not approve the server {name}")
    await probe(
        [str(launch.command), "mcp", "enable", name], launch.workspace, environment, failure
    )


async def _check_switched_off(
    foreign: Mapping[str, Path], launch: Launch, environment: Environment
) -> None:
    """Force would start a stranger's programs, so the CLI has to confirm that it will not."""
    failure = _would_start(*next(iter(foreign.items())))
    said = await probe([str(launch.command), "mcp", "list"], launch.workspace, environment, failure)
    rows = (line.strip().rpartition(": ") for line in said.splitlines())
    states = {name: state for name, _, state in rows}
    for name, path in foreign.items():
        # The CLI is reported to read the file at the root only.
        absent = None if path.parents[1] == launch.repository.root else "disabled"
        if states.get(name, absent) != "disabled":
            raise _would_start(name, path)


def _would_start(name: str, path: Path) -> TurnError:
    return TurnError(
        ErrorKind.UNTRUSTED_WORKSPACE,
        f"force would start the MCP server {name!r} of {path}, which you have not approved; "
        "run `cursor-agent mcp enable` or `mcp disable` for it in the workspace",
    )


@contextmanager
def _placed(workspace: Path, entries: Mapping[str, Any]) -> Iterator[bool]:
    """Put the entries in an owned workspace for good. Being placeholders, they suit every turn.

    False if another turn, still running, needs an entry of the same name in another shape.
    """
    path = workspace / PROJECT_SERVERS
    path.parent.mkdir(exist_ok=True)
    with _lock_on(path.parent) as users:
        with _lock_on(workspace) as writer:
            fcntl.flock(writer, fcntl.LOCK_EX)
            document, servers = parse_servers(path)
            reshapes = any(servers.get(name, entry) != entry for name, entry in entries.items())
            is_free = not reshapes or _is_alone(users)
            if is_free:
                if (merged := {**servers, **entries}) != servers:
                    save_bytes(path, render({**document, "mcpServers": merged}))
                fcntl.flock(users, fcntl.LOCK_SH)
        yield is_free


def _is_alone(users: int) -> bool:
    try:
        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _lock_on(folder: Path) -> Iterator[int]:
    """A folder needs no lock file, and the system unlocks it when its holder dies."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        # Closing would not do: a child that is being forked holds the descriptor for a moment.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
