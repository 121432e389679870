"""The user's own CLI and credential, used without touching any of their Cursor files."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio

from fake_cursor_agent.installation import NAMES
from fake_cursor_agent.runtime.commands import IDENTIFY_ANSWER, IDENTIFY_FLAG
from fake_cursor_agent.runtime.redaction import Redactor
from reference_backend.environment import Environment
from reference_backend.errors import TurnError
from reference_backend.plan_usage.credential import Credential as Bearer
from reference_backend.plan_usage.endpoint import CURSOR, endpoint
from reference_backend.plan_usage.reader import USAGE, exchange_key
from reference_backend.plan_usage.service import call
from reference_backend.plan_usage.stores import stored_token

from ..options import WrongUse
from ..processes import MARK_VARIABLE, HostProcess, kill_marked
from ..terminal import cut, without_colour

PROBE_SECONDS = 60
VERSION = r"20\d\d\.\d\d\.\d\d\S*"
# What a laptop behind a proxy needs to reach Cursor.
NETWORK_VARIABLES = (
    *(form for name in ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY") for form in (name, name.lower())),
    "NODE_EXTRA_CA_CERTS",
    "NODE_USE_ENV_PROXY",
    "SSL_CERT_FILE",
)


class LiveError(WrongUse):
    """The CLI cannot be used. This is an error, never a skip."""


@dataclass(frozen=True)
class Credential:
    variable: str
    value: str = field(repr=False)
    source: str


def find_credential() -> Credential:
    for variable in ("CURSOR_API_KEY", "CURSOR_AUTH_TOKEN"):
        if value := os.environ.get(variable):
            return Credential(variable, value, variable)
    try:
        stored = stored_token(Environment.build(os.environ, {}))
    except TurnError as error:
        advice = "If the CLI keeps its login in a Linux keyring, set CURSOR_API_KEY instead."
        raise LiveError(f"{error} {advice}") from None
    return Credential("CURSOR_AUTH_TOKEN", stored.secret, stored.source)


def cli_variables(credential: Credential | None) -> dict[str, str]:
    """What only the CLI is given. With a file store, nothing it saves can reach the Keychain."""
    variables = {name: os.environ[name] for name in NETWORK_VARIABLES if name in os.environ}
    variables |= {"AGENT_CLI_CREDENTIAL_STORE": "file", "NO_OPEN_BROWSER": "1"}
    return variables | ({credential.variable: credential.value} if credential else {})


def cli_environment(home: Path, credential: Credential | None) -> dict[str, str]:
    usual = {name: os.environ[name] for name in ("PATH", "USER", "LOGNAME") if name in os.environ}
    return usual | {"HOME": str(home), "LANG": "C.UTF-8"} | cli_variables(credential)


def probe(
    path: Path, *argv: str, credential: Credential | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a command that spends nothing, in a HOME of its own. Its output is redacted."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env = cli_environment(Path(folder), credential) | {MARK_VARIABLE: folder}
        try:
            process = HostProcess([str(path), *argv], Path(folder), env, Path(folder, "probe"))
        except OSError as error:
            raise LiveError(f"cannot run {path}: {error}") from None
        try:
            if not process.ended.wait(PROBE_SECONDS):
                raise LiveError(f"{path} {argv[0]} did not end within {PROBE_SECONDS} s")
        finally:
            process.kill()
            kill_marked(folder)
        outputs = [process.stdout_path.read_text(errors="replace"), process.stderr_tail()]
    return subprocess.CompletedProcess(
        argv, process.exit_code or 0, *map(Redactor(env).text, outputs)
    )


def complaint(done: subprocess.CompletedProcess[str]) -> str:
    return cut(without_colour(done.stderr or done.stdout).strip(), 500)


@dataclass(frozen=True)
class RealCli:
    path: Path
    version: str
    # False for this project's fake, also behind a wrapper.
    is_real: bool


def find_cli(given: Path | None) -> RealCli:
    folders = [*os.get_exec_path(), str(Path.home() / ".local/bin")]
    candidates = [given] if given else [Path(f, name) for name in NAMES for f in folders if f]
    problems = []
    for path in (path.absolute() for path in candidates):
        if path.is_file() and os.access(path, os.X_OK):
            done = probe(path, "--version")
            if version := re.fullmatch(VERSION, done.stdout.strip()):
                answer = probe(path, "--version", IDENTIFY_FLAG).stdout
                return RealCli(path, version[0], is_real=IDENTIFY_ANSWER not in answer)
            problems.append(f"{path} --version does not look like Cursor's: {complaint(done)}")
    missing = f"{given} is not an executable" if given else "cursor-agent is not on PATH"
    raise LiveError(f"{next(iter(problems), missing)}. Install Cursor's CLI, or pass --cli PATH.")


def usage_reply(cli: RealCli, credential: Credential) -> dict[str, Any] | None:
    """None for a fake with no endpoint of its own: its credential is never sent to Cursor."""

    async def fetch(address: str) -> dict[str, Any]:
        if credential.variable == "CURSOR_API_KEY":
            return await call(address, USAGE, await exchange_key(address, credential.value, None))
        return await call(
            address, USAGE, Bearer(credential.value, credential.source, "Log in again.")
        )

    address = endpoint(os.environ.get("CURSOR_API_ENDPOINT"))
    return anyio.run(fetch, address) if cli.is_real or address != CURSOR else None
