"""Describe images, or extract data from them, in one read-only turn away from any workspace."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import anyio

from .. import limits
from ..config.options import TransportName
from ..errors import ErrorKind, Outcome, TurnError, as_turn_error, invalid
from ..events import TextDelta
from ..files import PrivateFolder
from ..session import Session
from ..settings import Settings
from .progress import Result, Usage
from .request import Image, Request

MODEL = "gemini-3.5-flash"
PROMPT = "Describe what the attached images show."
_TOO_LONG = f"the reply is over {limits.DESCRIPTION_CHARACTERS:,} characters"


@dataclass(frozen=True, slots=True)
class Description(Outcome):
    text: str = ""
    data: Any = None
    """With a schema, the value that fits it."""
    model: str | None = None
    usage: Usage | None = None
    error: TurnError | None = None


async def describe(
    images: Image | Sequence[Image],
    prompt: str = PROMPT,
    *,
    schema: Mapping[str, Any] | None = None,
    model: str | None = None,
    timeout: float = limits.DESCRIBE_SECONDS,
    settings: Settings | None = None,
    transport: TransportName = "print",
) -> Description:
    """Describe an image or several, or extract data that fits `schema`. A failure is a result."""
    paths = [images] if isinstance(images, str | os.PathLike | bytes) else images
    try:
        Request(prompt, model, images=paths, schema=schema, timeout=timeout).check()
        if not paths:
            raise invalid("there is no image to describe")
        with PrivateFolder() as folder:
            session = Session(
                folder, settings, transport=transport, mode="chat", images=paths, schema=schema
            )
            deadline = anyio.current_time() + timeout
            result = await _ask(session, prompt, model or MODEL, timeout)
            left = round(deadline - anyio.current_time(), 1)
            if not model and left > 0 and _lacks_the_model(result.error):
                session.id = None
                result = await _ask(session, prompt, "auto", left)
    except (OSError, TurnError) as error:
        return Description(error=as_turn_error(error))
    text = result.final if schema is not None and result.ok else result.text
    return Description(text, result.data, result.model, result.usage, result.error)


def _lacks_the_model(error: TurnError | None) -> bool:
    if error and error.kind is ErrorKind.USAGE_LIMIT:
        return "Named models unavailable" in error.message  # A free plan lists them all the same.
    return error is not None and error.kind is ErrorKind.UNKNOWN_MODEL


async def _ask(session: Session, prompt: str, model: str, timeout: float) -> Result:
    size = 0
    async with session.stream(prompt, model=model, timeout=timeout) as turn:
        async for event in turn:
            size += len(event.text) if isinstance(event, TextDelta) else 0
            if size > limits.DESCRIPTION_CHARACTERS:
                turn.cancel()
    result = turn.result
    if len(result.text) <= limits.DESCRIPTION_CHARACTERS:
        return result
    error = TurnError(ErrorKind.BAD_REPLY, _TOO_LONG)
    return replace(
        result, text=result.text[: limits.DESCRIPTION_CHARACTERS], data=None, error=error
    )
