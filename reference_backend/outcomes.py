"""What the answers to `status`, `models` and the like have in common."""

from typing import Any

from .errors import ErrorKind, TurnError


def as_turn_error(error: OSError | TurnError) -> TurnError:
    return error if isinstance(error, TurnError) else TurnError(ErrorKind.FILESYSTEM, str(error))


def outcome(error: TurnError | None, **fields: Any) -> dict[str, Any]:
    """A JSON object with the `ok` and `error` of a turn's."""
    cause = {"kind": error.kind.value, "message": error.message} if error else None
    return {"ok": error is None, **fields, "error": cause}
