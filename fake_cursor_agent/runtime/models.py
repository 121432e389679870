"""The models that the account has."""

from . import Json
from .cli import Cli
from .settings import UserSettings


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


def starting_model(cli: Cli, options: Json, settings: UserSettings) -> str:
    return options.get("--model") or settings.model or default_model(cli)


def display_name(cli: Cli, model: str) -> str:
    listed = listed_models(cli)
    name: str | None = listed.get(model) or cli.quirk("unlisted-models").get(model)
    if name is None:
        raise cli.refusal("unknown-model", model=model, models=", ".join(listed))
    return name
