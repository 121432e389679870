"""What the account may choose from: the ids of print mode, and the models and modes of ACP."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ..acp.agent import Agent
from ..acp.connection import Connection
from ..acp.rpc import RpcError
from ..config.options import CLI_MODES, MODES, Mode
from ..config.user_config import UserConfig
from ..errors import ErrorKind, Outcome, TurnError, as_turn_error
from ..files import PrivateFolder
from ..models.advertised import AUTO, Model, option_parameters
from ..models.choice import FAMILY_ALIASES, choose_model
from ..models.listing import STATIC_LISTING, Listing, live_listing
from ..process.discovery import find_cli
from ..process.wire import mappings, string
from ..settings import Settings

Source = Literal["live", "known"]


@dataclass(frozen=True, slots=True)
class ModelList(Outcome):
    models: Mapping[str, Source]
    """By id. The account may lack one that is only `known`."""
    default: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The live id that each alias stands for, in print mode."""
    error: TurnError | None = None
    """Why no id is live."""

    def render(self) -> str:
        width = max(map(len, self.models))
        lines = []
        for model, source in self.models.items():
            notes = ["default"] if model == self.default else []
            notes += [f"alias {name}" for name, target in self.aliases.items() if target == model]
            lines.append(f"{model:<{width}}  {source:<5}  {', '.join(notes)}".rstrip())
        return "\n".join(lines)


async def list_models(settings: Settings | None = None) -> ModelList:
    """Asks the CLI afresh. If that fails, the known ids are there all the same."""
    try:
        cli = await find_cli(settings)
        live = await live_listing(cli)
        return ModelList(_merged(live), live.preferred, _aliases(live, cli.settings.aliases))
    except (OSError, TurnError) as error:
        return ModelList(_merged(Listing([])), error=as_turn_error(error))


def _merged(live: Listing) -> dict[str, Source]:
    ids = (*live.ids, *STATIC_LISTING.ids)
    return {model: "live" if model in live.ids else "known" for model in ids}


def _aliases(live: Listing, own: Mapping[str, str]) -> dict[str, str]:
    chosen = {name: choose_model(name, None, own, live) for name in (*FAMILY_ALIASES, *own)}
    return {name: model for name, model in chosen.items() if model in live.ids}


@dataclass(frozen=True, slots=True)
class Inspection:
    installed: bool
    logged_in: bool | None
    """None if the CLI could not say."""
    models: Sequence[Model] = (AUTO,)
    modes: Sequence[Mode] = ()
    error: TurnError | None = None


async def inspect_cli(settings: Settings | None = None) -> Inspection:
    """Spends no tokens and starts no login. A failure is an `Inspection` too."""
    try:
        cli = await find_cli(settings)
        config = UserConfig.read(cli.environment)
        # Outside any workspace, so that nothing which one brings is loaded.
        with PrivateFolder() as folder:
            async with aclosing(Connection(cli, Path(folder), config)) as connection:
                return await _inspect(Agent(connection, cli.settings), Path(folder))
    except (OSError, TurnError) as error:
        failure = as_turn_error(error)
    logged_in = False if failure.kind is ErrorKind.NOT_LOGGED_IN else None
    return Inspection(failure.kind is not ErrorKind.NOT_INSTALLED, logged_in, error=failure)


async def _inspect(agent: Agent, folder: Path) -> Inspection:
    try:
        await agent.initialize(files=False)
        await agent.new_session(folder)
    except RpcError as error:
        raise agent.failure(error) from None
    modes = [mode for mode in MODES if mode == "code" or CLI_MODES[mode] in agent.offer.modes]
    return Inspection(True, True, await _models(agent) or [AUTO], modes)


async def _models(agent: Agent) -> list[Model]:
    """A session shows the parameters of its current model only."""
    try:
        rows = mappings((await agent.call("cursor/list_available_models")).get("models"))
    except RpcError:
        rows = []
    known = {string(row.get("value")): option_parameters(row.get("configOptions")) for row in rows}
    return [replace(m, parameters=known.get(m.id, m.parameters)) for m in agent.offer.models]
