"""Who is signed in, and which models they have."""

import os

from . import Json
from .cli import Cli
from .encoding import read_text, replace_file
from .settings import UserSettings

EMAIL = "user@example.com"


def is_logged_in(cli: Cli) -> bool:
    """The script gives the starting state, and `login` and `logout` change it."""
    try:
        state = read_text(cli.state("account"))
    except FileNotFoundError:
        state = cli.script.get("account", "logged-in")
    return state == "logged-in"


def set_logged_in(cli: Cli, logged_in: bool) -> None:
    replace_file(cli.state("account"), "logged-in" if logged_in else "logged-out")


def given_credential(cli: Cli, options: Json) -> tuple[str | None, bool]:
    """Where a key or token was given, `flag` before `env`, and whether it is valid."""
    given = {
        "flag": (options.get("--api-key"), options.get("--auth-token")),
        "env": (os.environ.get("CURSOR_API_KEY"), os.environ.get("CURSOR_AUTH_TOKEN")),
    }
    for source, (key, token) in given.items():
        if key or token:
            return source, not (key and cli.script.get("api_key") == "invalid")
    return None, True


def credential_source(cli: Cli, options: Json) -> str | None:
    """A key beats the stored login, which does not rescue a bad one."""
    source, is_valid = given_credential(cli, options)
    if not is_valid:
        origin = cli.message("key-from-environment") if source == "env" else ""
        raise cli.refusal("bad-key", source=origin)
    return source or ("login" if is_logged_in(cli) else None)


def listed_models(cli: Cli) -> dict[str, str]:
    """Display names by id."""
    known: dict[str, str] = cli.profile["models"]["listed"]
    scripted = cli.script.get("models")
    if isinstance(scripted, list):
        return {model: known.get(model, model) for model in map(str, scripted)}
    return known


def default_model(cli: Cli) -> str:
    listed = listed_models(cli)
    default: str = cli.profile["models"]["default"]
    return default if default in listed else next(iter(listed), default)


def starting_model(cli: Cli, options: Json) -> str:
    return options.get("--model") or UserSettings(cli).model or default_model(cli)


def display_name(cli: Cli, model: str) -> str:
    listed = listed_models(cli)
    name: str | None = listed.get(model) or cli.quirk("unlisted-models").get(model)
    if name is None:
        raise cli.refusal("unknown-model", model=model, models=", ".join(listed))
    return name
