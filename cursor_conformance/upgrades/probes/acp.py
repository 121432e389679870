"""Asks the ACP agent what needs no turn: its handshake, its models, and a session's load."""

import json
import os

from ...judge.attempts import Json, at, objects_in
from ...real_cli.acp_client import HELLO, AcpClient, connect
from ...real_cli.scratch_cli import CliTrouble, ScratchCli
from .. import uses
from ..notes import Notes
from ..shapes import are_bare, model_ids, word
from .commands import NO_VALUE

UNKNOWN_METHOD, INVALID_PARAMS = -32601, -32602
METHODS = (
    "authenticate",
    "session/new",
    "session/load",
    "session/list",
    "session/prompt",
    "session/set_mode",
    "session/set_model",
    "session/set_config_option",
    "cursor/list_available_models",
)
WITH_PICKER = HELLO | {"clientCapabilities": {"_meta": {"parameterizedModelPicker": True}}}


def error_code(response: Json) -> object:
    error = response.get("error")
    return word(error.get("code") if isinstance(error, dict) else error)


def probe_handshake(cli: ScratchCli, notes: Notes) -> bool:
    """Whether the agent answers at all."""
    with connect(cli, cli.place(), watch=notes.shapes.add_message) as agent:
        if not answer(agent, notes, "initialize", HELLO):
            return False
        # With no such session or login method, nothing is started.
        params = {"methodId": NO_VALUE, "sessionId": NO_VALUE}
        lacks = [m for m in METHODS if error_code(agent.ask(m, params)) == UNKNOWN_METHOD]
        notes.abilities |= {uses.method(m).fact("is known"): m not in lacks for m in METHODS}
        notes.quirks["acp-lacks"] = lacks
        refusal = agent.ask("session/new", agent.where)
    notes.abilities[uses.ACP.fact("exits when its input ends")] = agent.has_left
    notes.shapes.values[uses.ACP.fact("error code when signed out")] = error_code(refusal)
    if isinstance(text := at(refusal, "error", "data", "message"), str):
        notes.message("acp-signed-out", text)
    return True


def answer(agent: AcpClient, notes: Notes, method: str, params: Json) -> Json | None:
    """None where the agent refuses the request itself. Other errors say nothing about the build."""
    response = agent.ask(method, params)
    if error_code(response) not in (None, UNKNOWN_METHOD, INVALID_PARAMS):
        raise CliTrouble(f"{method} failed: {response['error']}")
    result = response.get("result")
    notes.abilities[uses.method(method).fact("succeeds")] = isinstance(result, dict)
    return result if isinstance(result, dict) else None


def load_session(agent: AcpClient, notes: Notes, params: Json) -> bool:
    notes.quirks["acp-load"] = "fails"
    if answer(agent, notes, "session/load", params) is None:
        notes.lose(uses.ACP, "session/load is refused")
        return False
    replays = any("_message_chunk" in line for line in agent.process.heard)
    notes.abilities[uses.method("session/load").fact("replays history")] = replays
    notes.quirks["acp-load"] = "replays" if replays else "silent"
    if "result" in (listed := agent.ask("session/list", {})):
        fact = uses.method("session/list").fact("lists a session that has had a turn")
        notes.check(fact, params["sessionId"] in json.dumps(listed), "it was not in the list")
    return True


def probe_models(cli: ScratchCli, notes: Notes, first: str, second: str) -> None:
    """Starts an agent on each model, and one of them with the picker."""
    current = []
    for model, hello in ((first, HELLO), (second, WITH_PICKER)):
        place = cli.place(signed_in=True)
        name = os.fsdecode(model.encode(errors="surrogateescape"))  # Whatever the locale is.
        with connect(cli, place, "--model", name, watch=notes.shapes.add_message) as agent:
            agent.ask("initialize", hello)
            session = answer(agent, notes, "session/new", agent.where)
            if not (ids := model_ids(session)):
                return
            current.append(str(at(session, "models", "currentModelId")))
            if hello is WITH_PICKER:
                notes.abilities[uses.ACP_PICKER.fact("gives bare model ids")] = are_bare(ids)
                notes.quirks["acp-picker"] = are_bare(ids)
            elif others := [each for each in ids if each != current[0]]:
                _probe_setters(agent, notes, at(session, "sessionId"), others[0], current[0])
    families = {each.partition("[")[0] for each in current}
    detail = f"with {first} and with {second}, the session starts on {current[0]}"
    fact = uses.ACP.fact("--model chooses the model")
    notes.check(fact, first == second or len(families) > 1, detail)


def _probe_setters(agent: AcpClient, notes: Notes, session: object, other: str, own: str) -> None:
    """Only the answer to `session/set_config_option` shows the model that is chosen."""
    named, option = {"sessionId": session}, "session/set_config_option"
    if {option, "session/set_model"} & set(notes.quirks["acp-lacks"]):
        return
    agent.ask("session/set_model", named | {"modelId": other})
    for setter, wanted, params in (
        ("session/set_model", other, {"configId": "mode", "value": "agent"}),
        (option, own, {"configId": "model", "value": own}),
    ):
        options = at(agent.ask(option, named | params), "result", "configOptions")
        values = [each.get("currentValue") for each in objects_in(options)]
        detail = f"after {wanted} was chosen, the options are {json.dumps(values)}"
        notes.check(uses.method(setter).fact("chooses the model"), wanted in values, detail)
