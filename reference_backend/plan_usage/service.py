"""One bounded call to Cursor's service."""

from typing import Any

import anyio

from .. import limits
from ..errors import ErrorKind, TurnError
from .answers import interpret
from .credential import Credential
from .endpoint import CURSOR

_REPLY_BYTES = 256 * limits.KIB
_REPLY_SECONDS = 20.0


async def call(
    address: str,
    path: str,
    credential: Credential,
    *,
    seconds: float = _REPLY_SECONDS,
    size: int = _REPLY_BYTES,
) -> dict[str, Any]:
    import httpx

    headers = {
        "Authorization": f"Bearer {credential.secret}",
        "Connect-Protocol-Version": "1",
        # A compressed reply could unpack to any size.
        "Accept-Encoding": "identity",
    }
    body = bytearray()
    try:
        # A proxy sees only a TLS tunnel to Cursor, but would see a loopback call in the clear.
        client = httpx.AsyncClient(
            follow_redirects=False, trust_env=address == CURSOR, timeout=None
        )
        with anyio.fail_after(seconds):
            async with client, client.stream("POST", address + path, headers=headers, json={}) as r:
                async for chunk in r.aiter_raw():
                    body += chunk
                    if len(body) > size:
                        raise TurnError(ErrorKind.BAD_REPLY, f"the reply is over {size:,} bytes")
    except TimeoutError:
        raise TurnError(ErrorKind.TIMEOUT, f"{address} did not answer in {seconds:g} s") from None
    # The last three come of proxy or certificate settings that httpx cannot use.
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, OSError, ValueError) as error:
        cause = credential.quote(str(error)) or type(error).__name__
        raise TurnError(ErrorKind.NETWORK, f"cannot reach {address}: {cause}") from None
    return interpret(r.status_code, bytes(body), credential)
