"""The one address that may receive a token."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from ..errors import ErrorKind, TurnError

CURSOR = "https://api2.cursor.sh"


def endpoint(override: str | None) -> str:
    """Cursor's address, or the loopback address in `CURSOR_API_ENDPOINT`."""
    if not override:
        return CURSOR
    with suppress(ValueError):
        url = urlsplit(override)
        # No name is looked up, and the URL is built anew, so what was checked is what is called.
        address = ip_address("127.0.0.1" if url.hostname == "localhost" else url.hostname or "")
        extras = "@" in url.netloc or url.path.strip("/") or url.query or url.fragment
        if url.scheme in ("http", "https") and address.is_loopback and not extras:
            host = f"[{address}]" if address.version == 6 else str(address)
            return f"{url.scheme}://{host}" + ("" if url.port is None else f":{url.port}")
    raise TurnError(
        ErrorKind.BAD_CONFIG,
        "CURSOR_API_ENDPOINT must be a loopback address such as http://127.0.0.1:8080, because "
        f"your token goes to no other host than Cursor's. Unset it to ask {CURSOR}.",
    )
