"""What is asked of the agent before a prompt: the handshake, the login, a session, its model."""

from collections.abc import Sequence
from pathlib import Path

import anyio

from .. import limits
from ..config.options import CLI_MODES, Mode
from ..errors import ErrorKind, TurnError
from ..models.advertised import AUTO, Offer
from ..models.choice import model_name
from ..models.selection import check_granted, select, unknown_model
from ..process.causes import explain
from ..process.wire import Json, mapping, mappings, string
from ..settings import Settings
from ..text import unescaped
from ..turn.request import Request
from .connection import Connection
from .rpc import (
    AUTHENTICATION_REQUIRED,
    INTERNAL_ERROR,
    INVALID_PARAMS,
    METHOD_NOT_FOUND,
    RESOURCE_NOT_FOUND,
    RpcError,
)

_VERSION = "0.2.0.dev0"  # Looking it up would add to every start.
_PROTOCOL_VERSION = 1
_LOGIN_METHOD = "cursor_login"
_HISTORY = ("user_message_chunk", "agent_message_chunk", "agent_thought_chunk", "tool_call")


class Agent:
    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.connection = connection
        self.is_ready = False
        """It has a session and working servers, and so may be kept for another turn."""
        self.settings = settings
        self.session_id: str | None = None
        self.servers: Sequence[Json] = []
        self.offer = Offer({})
        self.default_model: str | None = None
        """What was selected when the session opened."""
        self.owes_history = False
        """It answered a load with no history, which may yet come."""
        self.capabilities: Json = {}
        self._initialized: Json = {}
        self._replayed = 0

    async def call(self, method: str, **params: object) -> Json:
        return await self.connection.call(method, params, self.settings.startup_timeout)

    async def initialize(self, *, files: bool) -> None:
        capabilities = {
            "fs": {"readTextFile": files, "writeTextFile": files},
            "terminal": False,
            "_meta": {"parameterizedModelPicker": True},
        }
        self._initialized = await self.call(
            "initialize",
            protocolVersion=_PROTOCOL_VERSION,
            clientCapabilities=capabilities,
            clientInfo={"name": "cursor-backend", "version": _VERSION},
        )
        self.capabilities = mapping(self._initialized.get("agentCapabilities"))
        if (version := self._initialized.get("protocolVersion")) != _PROTOCOL_VERSION:
            raise unsupported(f"it speaks version {version} of ACP, not {_PROTOCOL_VERSION}")

    async def new_session(self, cwd: Path) -> None:
        try:
            answer = await self._open("session/new", cwd)
        except RpcError as error:
            if error.code != INTERNAL_ERROR:
                raise
            # Its services are reported to fail to start now and then.
            answer = await self._open("session/new", cwd)
        if not (session_id := string(answer.get("sessionId"))):
            raise TurnError(ErrorKind.AGENT_ERROR, "the agent opened a session with no id")
        self._enter(session_id, answer)

    async def load_session(self, cwd: Path, session_id: str) -> str | None:
        """Return why the agent cannot, if it cannot."""
        if not self.capabilities.get("loadSession"):
            return "the agent cannot load chats"
        self.connection.rpc.on_update = self._count_replayed
        try:
            self._enter(session_id, await self._open("session/load", cwd, sessionId=session_id))
        except RpcError as error:
            if error.code not in (INVALID_PARAMS, RESOURCE_NOT_FOUND, METHOD_NOT_FOUND):
                raise
            return self.failure(error).message
        self.owes_history = not self._replayed
        if self.owes_history:
            await self._wait_for_quiet()
        return None

    async def log_in(self, refusal: RpcError) -> None:
        """Only for an agent that has asked: a needless `authenticate` may hang."""
        seconds = min(limits.LOGIN_SECONDS, self.settings.startup_timeout)
        if self.settings.open_browser:
            seconds = limits.BROWSER_LOGIN_SECONDS
        methods = mappings(self._initialized.get("authMethods"))
        if not any(method.get("id") == _LOGIN_METHOD for method in methods):
            raise refusal
        try:
            await self.connection.call("authenticate", {"methodId": _LOGIN_METHOD}, seconds)
        except (RpcError, TurnError) as error:
            raise RpcError(refusal.code, f"{refusal}\nLogging in failed: {error}") from None

    async def set_mode(self, mode: Mode) -> None:
        """Set for every turn, since the agent can change it too."""
        if CLI_MODES[mode] in self.offer.modes:
            await self.call("session/set_mode", sessionId=self.session_id, modeId=CLI_MODES[mode])
        elif mode != "code":
            raise unsupported(f"it offers no {CLI_MODES[mode]} mode")

    def failure(self, error: RpcError) -> TurnError:
        signed_out = error.code == AUTHENTICATION_REQUIRED
        kind = ErrorKind.NOT_LOGGED_IN if signed_out else ErrorKind.AGENT_ERROR
        fallback = TurnError(kind, "the agent refused")
        return explain(str(error), self.connection.environment, fallback)

    async def _open(self, method: str, cwd: Path, **params: object) -> Json:
        offered = mapping(self.capabilities.get("mcpCapabilities"))
        for server in self.servers:
            # Only stdio, which has no type, goes without saying.
            if (kind := server.get("type")) and offered.get(kind) is not True:
                raise unsupported(
                    f"it takes no MCP servers over {kind}, such as {server['name']!r}"
                )
        return await self.call(method, **params, cwd=unescaped(cwd), mcpServers=self.servers)

    def _count_replayed(self, params: Json) -> None:
        self._replayed += mapping(params.get("update")).get("sessionUpdate") in _HISTORY

    async def _wait_for_quiet(self) -> None:
        """History should come before the answer. After it, nothing would tell it from a reply."""
        with anyio.move_on_after(self.settings.startup_timeout):
            seen = -1
            while seen < self._replayed:
                seen = self._replayed
                await anyio.sleep(limits.QUIET_SECONDS)

    def _enter(self, session_id: str, answer: Json) -> None:
        self.session_id = session_id
        self.offer = Offer(answer)
        self.default_model = self.offer.selection


def unsupported(reason: str) -> TurnError:
    return TurnError(ErrorKind.UNSUPPORTED_OPTION, f"the agent cannot take this turn: {reason}")


async def change_model(agent: Agent, request: Request) -> str | None:
    """Send only what the agent advertised. Return the selection, as the agent reports it."""
    offer = agent.offer
    name = agent.default_model
    if request.model is not None:
        name = model_name(request.model, agent.settings.aliases)
    if name is None:
        return None
    models = offer.models or [AUTO]
    # The user's default need not be in the list, and stands for as long as it is selected.
    if name == offer.selection and offer.current.id not in [model.id for model in models]:
        models = [offer.current]
    model, wishes = select(name, request.thinking, models)
    if model is AUTO:
        return offer.selection or AUTO.id
    if model.id != offer.current.id:
        if option_id := string(offer.model_option.get("id")):
            await _set(agent, name, option_id, model.id)
        else:
            await agent.call("session/set_model", sessionId=agent.session_id, modelId=model.id)
            offer.legacy["currentModelId"] = model.id
    # A name in brackets gives an option by its id, which need not be the name of its role.
    roles = {option.id: role for role, option in offer.current.parameters.items()}
    wishes = {roles.get(key, key): wish for key, wish in wishes.items()}
    for role, wish in wishes.items():
        # Looked up afresh, since each answer may change what the others offer.
        option = offer.current.parameters.get(role)
        if option and (value := wish.granted(option)) and value != option.current:
            await _set(agent, name, option.id, value)
    if request.model is not None:
        check_granted(name, offer.current, wishes)
    return offer.selection


async def _set(agent: Agent, name: str, option: str, value: str) -> None:
    answer = await agent.call(
        "session/set_config_option", sessionId=agent.session_id, configId=option, value=value
    )
    agent.offer.update(answer)
    if agent.offer.value_of(option) != value:
        raise unknown_model(name, f"the agent did not set {option} to {value}")
