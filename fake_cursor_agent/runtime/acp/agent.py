"""Answers an ACP client's requests as Cursor does, which is not always by the specification."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from functools import cached_property

from .. import Json, Stop, login, models, new_uuid, object_at
from ..chats import Chat, recent_chats
from ..cli import Cli
from ..mcp.servers import start_servers
from ..session import Session
from ..settings import UserSettings, project_permissions
from .catalogue import Catalogue, listed_families, scripted_family, select
from .connection import Connection, RpcError, invalid, scripted_error
from .params import as_entry, param_problems
from .prompts import Prompts

NEED_THE_TEAM = ("session/new", "session/load", "session/prompt")
MODES = {
    "agent": "Full agent capabilities with tool access",
    "plan": "Read-only mode for planning and designing before implementation",
    "ask": "Q&A mode - no edits or command execution",
}


class Agent:
    def __init__(self, cli: Cli, options: Json) -> None:
        self._cli = cli
        self._options = options
        self._connection = Connection(cli)
        self._store = cli.home.config("acp-sessions")
        self._sessions: dict[str, Prompts] = {}
        # Read once, so that a later login elsewhere does not reach this process.
        self._login = login.find_credential(cli, options, over_acp=True)
        self._wants_picker = False
        self._request: object = None
        # A handler gives None where the answer comes later, or never.
        self._methods: dict[str, Callable[[Json], Json | None]] = {
            "initialize": self._initialize,
            "authenticate": self._authenticate,
            "session/new": self._new,
            "session/load": self._load,
            "session/list": self._list,
            "session/prompt": self._prompt,
            "session/set_mode": self._set_mode,
            "session/set_model": self._set_model,
            "session/set_config_option": self._set_option,
            "cursor/list_available_models": self._list_models,
        }
        for method in cli.quirk("acp-lacks"):
            del self._methods[method]

    def serve(self) -> None:
        project_permissions(self._cli, self._options, os.getcwd())
        if "--model" in self._options:
            models.display_name(self._cli, self._options["--model"])
        for message in self._connection.incoming():
            method, params = str(message["method"]), message.get("params")
            if "id" in message:
                self._answer(message["id"], method, params)
            elif method == "session/cancel" and not param_problems(method, params):
                prompts = self._sessions.get(object_at(params)["sessionId"])
                if prompts:
                    prompts.cancel()
        for prompts in self._sessions.values():
            prompts.close()

    def _answer(self, request: object, method: str, params: object) -> None:
        self._cli.read_script()
        self._request = request
        try:
            self._fail_if_scripted(method)
            if method not in self._methods:
                raise RpcError(-32601, {"method": method}, f'"Method not found": {method}')
            if problems := param_problems(method, params):
                raise RpcError(-32603, problems)
            self._end_if_team_switched(method)
            if (result := self._methods[method](object_at(params))) is not None:
                self._connection.send(id=request, result=result)
        except RpcError as error:
            self._connection.send(id=request, error=error.body)

    def _fail_if_scripted(self, method: str) -> None:
        if (error := self._cli.script.get("acp_errors", {}).get(method)) is None:
            return
        counter = f"acp-errors-{method.encode().hex()}"
        if "times" not in error or self._cli.count(counter) <= error["times"]:
            self._cli.log.write("fault", step="acp_errors", request=self._request)
            raise scripted_error(error)

    def _end_if_team_switched(self, method: str) -> None:
        """It happens once, so the process that a host starts next is in the new team."""
        cli = self._cli
        is_due = cli.script.get("team_policy") == "switches" and method in NEED_THE_TEAM
        if is_due and cli.count("team-switches") == 1:
            cli.log.write("fault", step="team_policy", request=self._request)
            text = cli.message("team-switched")
            self._connection.send(id=self._request, error=RpcError(-32603, {}, text).body)
            raise Stop(text)

    def _initialize(self, params: Json) -> Json | None:
        if self._cli.script.get("acp_startup") == "mute":
            self._cli.log.write("fault", step="acp_startup")
            return None
        meta = object_at(params, "clientCapabilities", "_meta")
        self._wants_picker = meta.get("parameterizedModelPicker") is True
        abilities: Json = {"list": {}, **({"subagents": {}} if meta.get("subagents") else {})}
        login = {"id": "cursor_login", "name": "Cursor Login"}
        return {
            "protocolVersion": 1,
            "agentCapabilities": {
                "loadSession": True,
                "mcpCapabilities": {"http": True, "sse": True},
                "promptCapabilities": {"audio": False, "embeddedContext": False, "image": True},
                **({"sessionCapabilities": abilities} if "session/list" in self._methods else {}),
            },
            "authMethods": [login | {"description": self._cli.message("acp-login-method")}],
        }

    def _authenticate(self, params: Json) -> Json | None:
        if params["methodId"] != "cursor_login":
            raise invalid(self._cli.message("acp-bad-login-method", method=params["methodId"]))
        usual = "fails" if os.environ.get("NO_OPEN_BROWSER") else "hangs"
        is_logged_in = self._login and self._login.source == "login"
        ending = "succeeds" if is_logged_in else self._cli.script.get("authenticate", usual)
        if ending == "hangs":
            self._cli.log.write("fault", step="authenticate")
            return None
        if ending == "fails":
            link = {"challenge": os.urandom(16).hex(), "uuid": new_uuid()}
            raise invalid(self._cli.message("acp-no-browser", **link))
        if self._login is None:
            self._login = login.Credential("login", login.DEFAULT_ACCOUNT)
            login.store_account(self._cli, login.DEFAULT_ACCOUNT)
        return {}

    def _credential(self) -> login.Credential:
        if self._login is None:
            raise RpcError(-32000, {"message": self._cli.message("acp-signed-out")})
        if not self._login.is_valid:
            raise RpcError(-32603, {"message": self._cli.message("acp-no-services")})
        return self._login

    @cached_property
    def _catalogue(self) -> Catalogue:
        """One for the process: a change of model applies to all its sessions."""
        cli = self._cli
        listed = {} if cli.script.get("models") == "unreachable" else models.listed_models(cli)
        current = models.starting_model(cli, self._options, UserSettings(cli))
        picker = self._wants_picker and cli.quirk("acp-picker")
        if "acp_models" in cli.script:
            families = list(map(scripted_family, cli.script["acp_models"]))
        else:
            families = listed_families(listed, cli.quirk("acp-model-names"))
        return Catalogue(families, current, picker)

    def _open(self, chat_id: str, params: Json) -> Session:
        if "\0" in params["cwd"]:
            raise RpcError(-32603, {"details": "cwd holds a null byte"})
        workspace = os.path.realpath(params["cwd"])
        chat = Chat(self._store, chat_id, {"schemaVersion": 1})
        chat.meta["cwd"] = workspace
        session = Session(self._cli, self._options, workspace, chat, over_acp=True)
        offered = params["mcpServers"] if self._cli.quirk("acp-takes-mcp-servers") else []
        session.servers = start_servers(session, {s["name"]: as_entry(s) for s in offered})
        if earlier := self._sessions.get(chat_id):
            earlier.cancel()
            earlier.session.close()
        self._sessions[chat_id] = Prompts(self._connection, session)
        return session

    def _new(self, params: Json) -> Json:
        self._credential()
        is_flaky = self._cli.script.get("acp_startup") == "fails-once"
        if is_flaky and self._cli.count("acp-startups") == 1:
            raise RpcError(-32603, {"message": self._cli.message("acp-no-services")})
        session = self._open(new_uuid(), params)
        return {"sessionId": session.chat.id, **self._state(session)}

    def _load(self, params: Json) -> Json:
        """A session that never finished a prompt is not stored, and so cannot be loaded."""
        self._credential()
        chat_id, loading = params["sessionId"], self._cli.quirk("acp-load")
        if loading == "fails" or chat_id not in recent_chats(self._store):
            raise invalid(f'Session "{chat_id}" not found')
        session = self._open(chat_id, params)
        for turn in session.chat.turns if loading == "replays" else ():
            for update in turn["replay"]:
                self._connection.update(session.chat.id, update)
        return self._state(session)

    def _list(self, _params: Json) -> Json:
        self._credential()
        rows = []
        for chat_id in reversed(recent_chats(self._store)):
            chat = Chat(self._store, chat_id, {})
            seconds, millis = divmod(chat.turns[-1]["at_ms"], 1000)
            updated = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{millis:03}Z"
            place = {key: chat.meta[key] for key in ("cwd", "title")}
            rows.append({"sessionId": chat_id, **place, "updatedAt": updated})
        return {"sessions": rows}

    def _list_models(self, _params: Json) -> Json:
        self._credential()
        rows = [
            {"value": f.name, "name": f.display_name, "configOptions": f.options(f.default)}
            for f in self._catalogue.families
        ]
        return {"models": rows}

    def _state(self, session: Session) -> Json:
        def modes(key: str) -> list[Json]:
            return [{key: mode, "name": mode.title(), "description": MODES[mode]} for mode in MODES]

        about = "Controls how the agent executes tasks"
        mode_option = select("mode", "Mode", about, "mode", session.mode, modes("value"))
        return {
            "modes": {"currentModeId": session.mode, "availableModes": modes("id")},
            "models": self._catalogue.models(),
            "configOptions": [mode_option, *self._catalogue.options()],
        }

    def _find(self, params: Json, code: int, key: str) -> Prompts:
        if params["sessionId"] not in self._sessions:
            raise RpcError(code, {key: f"Session {params['sessionId']} not found"})
        return self._sessions[params["sessionId"]]

    def _prompt(self, params: Json) -> None:
        prompts = self._find(params, -32603, "details")
        prompts.session.model = self._catalogue.print_id
        prompts.start(self._request, params["prompt"], self._credential())

    def _set_mode(self, params: Json) -> Json:
        session, mode = self._find(params, -32603, "details").session, params["modeId"]
        if mode not in MODES:
            details = f"Invalid mode ID: {mode}. Valid modes: {', '.join(MODES)}"
            raise RpcError(-32603, {"details": details})
        session.mode = mode
        update = {"sessionUpdate": "current_mode_update", "currentModeId": mode}
        self._connection.update(session.chat.id, update)
        return {}

    def _set_model(self, params: Json) -> Json:
        self._set_option(params | {"configId": "model", "value": params["modelId"]})
        return {}

    def _set_option(self, params: Json) -> Json:
        session = self._find(params, -32602, "message").session
        if params["configId"] == "mode":
            self._set_mode(params | {"modeId": params["value"]})
        else:
            self._catalogue.set(params["configId"], params["value"])
            if self._catalogue.print_id in models.listed_models(self._cli):
                UserSettings(self._cli).save(self._catalogue.print_id)
        return {"configOptions": self._state(session)["configOptions"]}
