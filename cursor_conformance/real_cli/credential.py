"""What the user's CLI is given of their login and their network, and what it may leave behind."""

import base64
import json
import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
# What a laptop behind a proxy needs to reach Cursor, and what some Pythons need to run the hook.
VARIABLES = (
    *PROXIES,
    *map(str.lower, PROXIES),
    *("CURSOR_API_ENDPOINT", "NODE_USE_ENV_PROXY", "NODE_USE_SYSTEM_CA", "LD_LIBRARY_PATH"),
)
CERTIFICATES = ("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR")
# The CLI exchanges a key for tokens of this form.
TOKEN = rb"eyJ[\w-]{8,}\.[\w-]{8,}\."
STORED_TOKEN = rb'(?i)"(?:access|refresh)_?token"\s*:\s*"([^"[]{8,})"'


@dataclass(frozen=True)
class Credential:
    variable: str
    value: str = field(repr=False)
    source: str


def cli_variables(credential: Credential | None) -> dict[str, str]:
    """What only the CLI is given. With a file store, nothing it saves can reach the Keychain."""
    # With that store the CLI also skips the system's certificates, so Node is told to load them.
    variables = {"AGENT_CLI_CREDENTIAL_STORE": "file", "NODE_USE_SYSTEM_CA": "1"}
    if bundle := ssl.get_default_verify_paths().cafile:
        variables["NODE_EXTRA_CA_CERTS"] = os.path.abspath(bundle)
    variables |= {name: os.environ[name] for name in VARIABLES if name in os.environ}
    # The CLI runs in another folder.
    variables |= {n: os.path.abspath(os.environ[n]) for n in CERTIFICATES if os.environ.get(n)}
    variables["NO_OPEN_BROWSER"] = "1"
    return variables | ({credential.variable: credential.value} if credential else {})


def network_settings() -> dict[str, object]:
    """The one part of the user's own `cli-config.json` that the CLI gets."""
    xdg = os.environ.get("XDG_CONFIG_HOME")
    folders = [os.environ.get("CURSOR_CONFIG_DIR"), xdg and f"{xdg}/cursor", "~/.cursor"]
    for folder in filter(None, folders):
        with suppress(OSError, ValueError, TypeError):  # The CLI sets such a file aside too.
            settings = json.loads(Path(os.path.expanduser(folder), "cli-config.json").read_bytes())
            return {"network": settings["network"]} if "network" in settings else {}
    return {}


@contextmanager
def removing_credentials(root: Path, credential: Credential) -> Iterator[None]:
    """Deletes each file that still holds the credential, or a token that the CLI got for it.

    The tokens are learned first, since the block may censor the files that give them away.
    """
    secrets = {credential.value.encode()}
    for path in _files(root):
        secrets.update(re.findall(STORED_TOKEN, _content(path)))
    forms = [re.escape(form) for secret in secrets for form in _forms(secret)]
    pattern = re.compile(b"|".join([TOKEN, *forms]))
    try:
        yield
    finally:
        for path in _files(root):
            if path.name == "auth.json" or pattern.search(_content(path)):
                path.unlink()


def _files(folder: Path) -> Iterator[Path]:
    folder.chmod(0o700)
    for path in folder.iterdir():
        yield from _files(path) if path.is_dir() and not path.is_symlink() else [path]


def _content(path: Path) -> bytes:
    name = os.fsencode(path.name)
    if path.is_symlink():
        return name + os.fsencode(path.readlink())
    if not os.access(path, os.R_OK):
        path.chmod(0o600)
    return name + (path.read_bytes() if path.is_file() else b"")


def _forms(secret: bytes) -> Iterator[bytes]:
    text = secret.decode(errors="replace")
    yield from (secret, text.encode("utf-16-le"), secret.hex().encode())
    yield from (quote(secret, safe="").encode(), json.dumps(text)[1:-1].encode())
    # Inside a longer text, base64 may have cut it at any of three places.
    for part in (secret[skip:] for skip in range(3)):
        if len(whole := part[: len(part) // 3 * 3]) >= 6:
            yield from (base64.b64encode(whole), base64.urlsafe_b64encode(whole))
