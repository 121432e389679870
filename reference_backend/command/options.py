"""The flags that commands share, and the settings and turn options that they stand for."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from io import TextIOWrapper
from typing import Any, TextIO, TypeVar, cast

import click

import reference_backend as backend

from .. import TurnError, limits
from ..choices import THINKING_LEVELS, TRANSPORTS
from ..files import unescaped, workspace_folder

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]

# Bytes that are not UTF-8 are kept for the turn to refuse.
_ENCODING, _ERRORS = "utf-8-sig", "surrogateescape"


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _parse_aliases(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    aliases = {}
    for pair in pairs:
        name, _equals, model = pair.partition("=")
        if not (name and model):
            raise click.BadParameter(f"{pair!r} is not of the form NAME=MODEL")
        aliases[name] = model
    return aliases


def _check_workspace(_: click.Context, __: click.Parameter, given: str) -> str:
    try:
        workspace_folder(given)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    return given


def timeout(seconds: float) -> Callable[[F], F]:
    return click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        default=seconds,
        show_default=True,
        help="The deadline for the whole turn.",
    )


common = _together(
    click.option("--account", metavar="NAME", help="An account in the configuration file."),
    click.option(
        "--config",
        "config_file",
        type=click.Path(exists=True, dir_okay=False),
        help="The configuration file, in place of the usual one.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
)
cli = _together(
    click.option("--command", metavar="PATH", help="Cursor's CLI, in place of a search for it."),
    click.option("--keep-env", metavar="NAME", multiple=True, help="Do not clear this credential."),
)
workspace = _together(
    click.option(
        "--workspace",
        metavar="DIR",
        default=".",
        callback=_check_workspace,
        help="Where the agent works.",
    ),
    click.option("--trust-hooks", is_flag=True, help="Let the workspace's hooks run."),
)
transport = click.option(
    "--transport",
    type=click.Choice(TRANSPORTS),
    default="print",
    show_default=True,
    help="How to talk to the CLI.",
)
model = click.option("--model", metavar="MODEL", help="An id, an alias or cursor-agent/ID.")
turn = _together(
    click.option("--thinking", type=click.Choice(THINKING_LEVELS), help="How hard models think."),
    click.option(
        "--system-prompt-file",
        type=click.File(encoding=_ENCODING, errors=_ERRORS),
        help="A system prompt, in UTF-8.",
    ),
    click.option("--image", "images", metavar="FILE", multiple=True, help="Attach an image."),
    click.option(
        "--alias",
        "aliases",
        metavar="NAME=MODEL",
        multiple=True,
        callback=_parse_aliases,
        help="Add a model alias.",
    ),
    timeout(limits.TURN_SECONDS),
)


def settings_of(flags: Flags) -> "backend.Settings":
    """A flag that was not given is left out, so that the configuration file decides."""
    names = {field.name for field in fields(backend.Settings)}
    given = {
        name: value for name, value in flags.items() if name in names and value not in (None, ())
    }
    env = {name: os.environ[name] for name in flags.get("keep_env", ()) if name in os.environ}
    settings = backend.Settings(env=env, **given)
    if flags["account"] is not None:
        _check_account(flags["account"], settings)
    return settings


def _check_account(name: str, settings: "backend.Settings") -> None:
    """Also an empty name, as from an unset variable, which must not mean the stored login."""
    with suppress(TurnError):  # A broken file is for the command itself to report.
        file = settings.configuration()
        if name not in file.accounts:
            known = ", ".join(file.accounts) or "none"
            raise click.UsageError(f"no account {name!r} is in {file.path}; it has {known}")


def turn_options(flags: Flags) -> "backend.TurnOptions":
    names = backend.TurnOptions.__annotations__
    options = {name: value for name, value in flags.items() if name in names}
    if file := flags["system_prompt_file"]:
        options["system_prompt"] = _read_text(file)
    return cast(backend.TurnOptions, options)


def prompt_or_stdin(prompt: str | None) -> str:
    if prompt is not None:
        return unescaped(prompt)
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("give a prompt, as an argument or on standard input")
    return _read_text(TextIOWrapper(sys.stdin.buffer, _ENCODING, _ERRORS, newline=""))


def _read_text(file: TextIO) -> str:
    """One character over the limit is enough for the turn to refuse."""
    try:
        return file.read(limits.PROMPT_BYTES + 1)
    except OSError as error:
        raise click.UsageError(f"cannot read {file.name}: {error}") from None
