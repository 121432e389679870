"""What a command prints, and its exit status. No text reaches a terminal with its codes."""

import json
import sys
from collections.abc import Mapping
from typing import IO, Any, NoReturn

import click

from .. import ErrorKind, TurnError
from ..files import unescaped
from ..terminal import plain


def write(stream: IO[str] | None, text: str) -> None:
    if stream is not None:
        shown = plain(text) if stream.isatty() else text
        click.echo(unescaped(shown).encode(errors="replace"), stream, nl=False)


def note(message: str) -> None:
    write(sys.stderr, f"cursor-backend: {plain(message)}\n")


def error_line(error: TurnError) -> str:
    return f"error ({error.kind}): {error.message}"


def exit_status(error: TurnError | None) -> int:
    return 0 if error is None else 2 if error.kind is ErrorKind.INVALID_INPUT else 1


def show(document: Mapping[str, Any], text: str, *, as_json: bool) -> None:
    if as_json:
        write(sys.stdout, f"{json.dumps(document)}\n")
    elif text:
        write(sys.stdout, plain(text).removesuffix("\n") + "\n")


def finish(
    document: Mapping[str, Any], text: str, error: TurnError | None, *, as_json: bool
) -> NoReturn:
    show(document, text, as_json=as_json)
    if error and not as_json:
        note(error_line(error))
    sys.exit(exit_status(error))
