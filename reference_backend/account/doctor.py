"""Find what would stop a turn, and say how to mend each thing."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..config.documents import PROJECT_SERVERS, servers_in
from ..config.environment import Environment, programs
from ..config.extra_args import check_cli_args
from ..config.repository import Repository
from ..config.user_config import UserConfig
from ..errors import ErrorKind, TurnError, invalid
from ..files import workspace_folder
from ..mcp.config import configured_servers
from ..process.discovery import Cli
from ..settings import Settings
from .status import Status, read_status

_INSTALL = "Install it with `curl https://cursor.com/install -fsS | bash`, or correct `command`."
_NEW_KEY = "Make a new API key in Cursor's dashboard, and use that."
_REMEDIES = {
    ErrorKind.NOT_INSTALLED: _INSTALL,
    ErrorKind.KEYCHAIN_LOCKED: "Run `security unlock-keychain`.",
    ErrorKind.NETWORK: "Check the connection. Behind a proxy, set HTTPS_PROXY.",
    ErrorKind.BAD_CONFIG: "Mend the file that is named.",
    ErrorKind.FILESYSTEM: "Make the path that is named readable and writable.",
}
_SHAPE = '{"permissions": {"allow": [], "deny": []}}'
_SERVERS = 'Give it this shape, or remove it: {"mcpServers": {}}'
_MCP_CONFIG = "Mend the MCP config that is named, or take --mcp-config out of the extra arguments."


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    message: str
    remedy: str


@dataclass(frozen=True, slots=True)
class Diagnosis:
    status: Status
    findings: Sequence[Finding]

    @property
    def ok(self) -> bool:
        return not self.findings

    def to_json(self) -> dict[str, Any]:
        findings = [asdict(finding) for finding in self.findings]
        return {"ok": self.ok, "status": self.status.to_json(), "findings": findings}

    def render(self) -> str:
        parts = [f"{f.check}: {f.message}\nRemedy: {f.remedy}" for f in self.findings]
        parts = [part.replace("\n", "\n  ") for part in parts]
        return "\n\n".join([self.status.render(), *(parts or ["No problem found."])])


async def diagnose(
    workspace: str | os.PathLike[str] = ".", settings: Settings | None = None
) -> Diagnosis:
    """Spends no tokens and mends nothing. One finding does not hide the others."""
    settings = settings or Settings()
    folder = workspace_folder(workspace)
    findings = []

    def check(name: str, examine: Callable[[], object], remedy: str) -> bool:
        try:
            examine()
        except (OSError, TurnError) as error:
            findings.append(Finding(name, str(error), remedy))
            return False
        return True

    usable = check(
        "configuration",
        lambda: check_cli_args(settings.resolved().cli_args),
        "Mend what is named, or choose another file with --config.",
    )
    # Without its settings, any CLI or login that we found might not be the user's.
    status = await read_status(settings) if usable else Status()
    resolved = settings.resolved() if usable else settings
    environment = replace(resolved, account=None).environment()
    if status.error:
        findings.append(_cli_finding(status, status.error))
    if usable and resolved.command is None:
        findings += await _other_agent(status, environment, resolved)
    read_config = partial(UserConfig.read, environment)
    has_config = check("cli-config.json", read_config, "Mend or remove the file.")
    if usable:
        check("mcp-config", lambda: configured_servers(resolved, folder, environment), _MCP_CONFIG)
    check("workspace", lambda: _check_folder(folder), "Choose a folder that exists.")
    repository = Repository.around(folder, environment.home)
    check("cli.json", repository.rules, f"Give it this shape: {_SHAPE}")
    check(".cursor", repository.refuse_leftovers, "Do as it says, or mend .cursor/ by hand.")
    force = resolved.force_for(read_only=False)
    forced = has_config and UserConfig.read(environment).is_forced(force)
    paths = [*repository.files(PROJECT_SERVERS)] if forced or (usable and resolved.mcp_args) else []
    if usable and resolved.mcp_args:
        paths.append(repository.home / PROJECT_SERVERS)
    for path in paths:
        check("mcp.json", partial(servers_in, path), _SERVERS)
    if not resolved.trust_hooks:
        check("hooks", repository.refuse_hooks, "Read the hooks, and then trust or remove them.")
    if not resolved.trust_permissions:
        widens = partial(
            repository.refuse_wider_access, forced=forced, read_only=False, over_acp=False
        )
        check("permissions", widens, "Read the file, and then trust or remove it.")
    # A broken file can be met twice. The later check is the one made for it.
    return Diagnosis(status, list({finding.message: finding for finding in findings}.values()))


def _cli_finding(status: Status, error: TurnError) -> Finding:
    program = status.command or "cursor-agent"
    if error.kind is ErrorKind.NOT_LOGGED_IN:
        remedy = _NEW_KEY if status.login == "key" else f"Run `{program} login`."
        return Finding("login", error.message, remedy)
    otherwise = f"Check that {program} is Cursor's CLI, and run `{program} update`."
    name = "keychain" if error.kind is ErrorKind.KEYCHAIN_LOCKED else "cli"
    return Finding(name, error.message, _REMEDIES.get(error.kind, otherwise))


async def _other_agent(
    status: Status, environment: Environment, settings: Settings
) -> list[Finding]:
    """The CLI's own messages say to run `agent`, which may be something else here."""
    agent = next(programs("agent", environment.variables), None)
    if not agent or not (status.version or status.installed is False):
        return []
    if status.command and await _is_same(Cli(Path(agent), environment, settings), status):
        return []
    message = f"{agent} is another program, so `agent` does not run the CLI that turns use"
    remedy = f"Type `{status.command or 'cursor-agent'}` where Cursor says `agent`, or rename it."
    return [Finding("agent", message, remedy)]


async def _is_same(agent: Cli, status: Status) -> bool:
    try:
        return agent.command.samefile(status.command or "") or (
            await agent.version() == status.version
        )
    except (OSError, TurnError):
        return False


def _check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise invalid(f"{folder} is not a folder")
