"""Find out whether the caller's servers work, since the CLI goes on without one in silence."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlsplit

import anyio

from .. import limits
from ..errors import ErrorKind, TurnError
from ..files import digest
from ..text import unescaped
from . import contact_server, launcher
from .servers import Remote, Server, Stdio

_PING = b'{"jsonrpc": "2.0", "id": 0, "method": "ping"}'
_CONTACTED = "contacted"


def watched(servers: Mapping[str, Server], folder: Path) -> dict[str, Server]:
    """Each program goes through the launcher, which keeps its notes in the private `folder`.

    The agent's commands may inherit what print mode puts in the CLI's environment, and a file may
    outlive a crash. So each holds one half of the secrets, which tells nothing by itself.
    """

    def launched(name: str, server: Stdio) -> Stdio:
        plain = json.dumps([[server.command, *server.args], dict(server.env)]).encode()
        (key_file := _key_file(folder, name)).write_bytes(key := os.urandom(len(plain)))
        arguments = [unescaped(word) for word in ("-IS", launcher.__file__, key_file)]
        sealed = {launcher.SEALED: launcher.xor(plain, key).hex()}
        return Stdio(unescaped(sys.executable), arguments, sealed)

    return {name: launched(name, s) if isinstance(s, Stdio) else s for name, s in servers.items()}


def contact_entry(folder: Path) -> dict[str, Server]:
    """A server that leaves a sign in the private `folder` when the CLI starts it."""
    arguments = [unescaped(word) for word in ("-IS", contact_server.__file__, folder / _CONTACTED)]
    return {contact_server.NAME: Stdio(unescaped(sys.executable), arguments)}


def was_contacted(folder: Path) -> bool:
    return (folder / _CONTACTED).exists()


def unanswered(servers: Mapping[str, Server], folder: Path) -> TurnError | None:
    for name in servers:
        if os.path.exists(f"{_key_file(folder, name)}{launcher.UNANSWERED}"):
            problem = "was started but never answered, so the model lacked its tools"
            return _failure(ErrorKind.BAD_CONFIG, name, f"{problem}; run its command to see why")
    return None


async def check_urls(servers: Mapping[str, Server]) -> None:
    for name, server in servers.items():
        if isinstance(server, Remote):
            await anyio.to_thread.run_sync(_check_url, name, server, abandon_on_cancel=True)


def _key_file(folder: Path, name: str) -> Path:
    return folder / f"server-{digest(name)[:16]}"


def _failure(kind: ErrorKind, name: str, problem: str) -> TurnError:
    return TurnError(kind, f"the MCP server {name!r} {problem}")


def _check_url(name: str, server: Remote) -> None:
    """No message quotes the URL, which may hold a token."""
    # These are slow to import, and few turns have a remote server.
    from http.client import HTTPException, InvalidURL
    from ssl import SSLCertVerificationError
    from urllib.request import getproxies, proxy_bypass

    try:
        status = _status(server)
    except SSLCertVerificationError:
        return  # It is there, and the CLI may trust other authorities than Python does.
    except (InvalidURL, ValueError):
        raise _failure(ErrorKind.BAD_CONFIG, name, "has a malformed URL or header") from None
    except (HTTPException, OSError) as error:
        url = urlsplit(server.url)
        is_local = url.hostname in ("localhost", "127.0.0.1", "::1")
        if not is_local and url.scheme in getproxies() and not proxy_bypass(url.netloc):
            return  # The CLI may reach it through the proxy.
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise _failure(ErrorKind.NETWORK, name, f"cannot be reached: {cause}") from None
    # With no header of ours, the CLI may have a login of its own for the server.
    if status in (404, 410) or (status in (401, 403) and server.headers):
        raise _failure(ErrorKind.BAD_CONFIG, name, f"answers HTTP {status}; check its entry")
    if status in (502, 503, 504):
        raise _failure(ErrorKind.NETWORK, name, f"answers HTTP {status}")


def _status(server: Remote) -> int:
    """A ping opens no session. A server that wants one first answers 400, and so is alive."""
    from http.client import HTTPConnection, HTTPSConnection

    url = urlsplit(server.url)
    kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
    target = quote(url._replace(scheme="", netloc="", fragment="").geturl(), "%/?&=:@+,;$!*'()")
    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    method, body = ("GET", None) if server.type == "sse" else ("POST", _PING)
    with closing(kind(url.netloc.rpartition("@")[2], timeout=limits.PROBE_SECONDS)) as connection:
        connection.request(method, target, body, {**headers, **server.headers})
        with connection.getresponse() as response:
            return response.status
