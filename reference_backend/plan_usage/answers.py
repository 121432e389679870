"""From an HTTP answer to a JSON object, or to the error that it stands for."""

import json
from typing import Any

from ..errors import ErrorKind, TurnError
from .credential import Credential


def interpret(status: int, body: bytes, credential: Credential) -> dict[str, Any]:
    if status == 401:
        raise TurnError(
            ErrorKind.NOT_LOGGED_IN, f"Cursor refused {credential.source}. {credential.remedy}"
        )
    if 300 <= status < 400:
        raise TurnError(
            ErrorKind.BAD_REPLY, f"Cursor answered with a redirect ({status}), and none is followed"
        )
    if status == 200 and (reply := _json_object(body)) is not None:
        return reply
    kind = ErrorKind.NETWORK if status == 429 or status >= 500 else ErrorKind.BAD_REPLY
    if status == 200:
        # Not quoted: a broken reply to an exchange holds tokens that we could not recognise.
        raise TurnError(kind, "Cursor's reply is not a JSON object")
    words = credential.quote(body.decode(errors="replace")) or "no text"
    raise TurnError(kind, f"Cursor answered with HTTP {status}: {words}")


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        # NaN would pass every bound of the schema. As a string it is a retyped field.
        value = json.loads(body, parse_constant=str)
    except (RecursionError, ValueError):
        return None
    return value if isinstance(value, dict) else None
