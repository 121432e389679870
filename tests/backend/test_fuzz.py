"""Each parser, on sound input with parts replaced. Only its own kind of error may come out."""

import json
from contextlib import suppress

import pytest
from damage import places
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fake_cursor_agent.documents import FIXTURES
from reference_backend import ChatState, ErrorKind, Settings, ToolFinished, ToolStarted, TurnError
from reference_backend.account.plan_usage.credential import Credential
from reference_backend.account.plan_usage.figures import Drift
from reference_backend.account.plan_usage.figures import decode as decode_usage
from reference_backend.account.plan_usage.service import interpret
from reference_backend.account.status import stored_user
from reference_backend.acp.decoder import Decoder
from reference_backend.acp.rpc import Rpc
from reference_backend.config.environment import Environment
from reference_backend.config.repository import Repository
from reference_backend.mcp.config import read_servers
from reference_backend.mcp.servers import file_entries
from reference_backend.models.advertised import AUTO, Offer
from reference_backend.models.choice import choose_model
from reference_backend.models.listing import parse_listing
from reference_backend.models.selection import check_granted, select
from reference_backend.process.causes import explain
from reference_backend.process.wire import Lines, Tail, mapping
from reference_backend.turn.progress import Progress
from reference_backend.turn.structured import Schema

fuzzed = settings(max_examples=60, suppress_health_check=list(HealthCheck))
ODD_TEXTS = ["", " ", "\0", "\ud800", "é\n", "~\0", "..", "../x", "/", "9" * 5000, "${A}", "a[b"]
ODD_VALUES = [None, True, 0, -1, 10**400, 1e308, float("nan"), [], {}, [[]], [{}], {"a": {}}]
FAILURE = TurnError(ErrorKind.NO_RESULT, "none")
SECRET = "a-secret-of-mine"
ENVIRONMENT = Environment.build({"MY_KEY": SECRET}, {})


@st.composite
def damaged(draw, sound):
    value = json.loads(json.dumps(sound))
    own = [container[key] for container, key in places(value)]
    for _ in range(draw(st.integers(1, 4))):
        container, key = draw(st.sampled_from(places(value) or [([0], 0)]))
        new = json.loads(json.dumps(draw(st.sampled_from([*ODD_VALUES, *ODD_TEXTS, *own]))))
        how = draw(st.sampled_from(["replace", "replace", "delete", "rename"]))
        old = container.pop(key)
        if isinstance(container, list):
            container[key:key] = [] if how == "delete" else [new]
        elif how != "delete":
            container.update({key: new} if how == "replace" else {str(new): old})
    return value


def as_lines(messages):
    return "".join(f"{json.dumps(message)}\n" for message in messages).encode()


def files(sound):
    return damaged(sound).map(lambda value: json.dumps(value).encode()) | st.binary(max_size=20)


def texts(*words):
    return st.lists(st.sampled_from([*words, *ODD_TEXTS, "\n", "\r\n"])).map("".join)


def assert_sound(events):
    """Every call that starts also ends, and the events can be shown."""
    state = ChatState()
    for event in events:
        state.apply(event)
        if isinstance(event, ToolStarted | ToolFinished):
            assert type(event.id) is type(event.name) is str
    assert "running" not in [run.status for run in state.tool_runs]
    assert all(isinstance(message.text, str) for message in state.messages)


@fuzzed
@given(st.lists(st.binary(max_size=4) | st.just(b"\n")), st.integers(1, 12))
def test_the_buffers(pieces, limit):
    lines, tail, whole = Lines(limit), Tail(limit), b"".join(pieces)
    expected = whole.removesuffix(b"\n").split(b"\n") if whole else []
    for piece in pieces:
        tail.feed(piece)
    assert tail.text == whole[-limit:].decode(errors="replace")
    try:
        found = [*(line for piece in pieces for line in lines.feed(piece)), *lines.close()]
    except TurnError:
        assert max(map(len, expected)) > limit
    else:
        assert found == expected and all(len(line) <= limit for line in found)


BLOCK = {"type": "text", "text": "a"}
CALL = {"createPlanToolCall": {"args": {"plan": "p"}, "result": {"rejected": {"reason": "no"}}}}
PRINTED = [
    {"type": "system", "subtype": "init", "session_id": "s", "model": "Auto"},
    {"type": "thinking", "subtype": "delta", "text": "hm"},
    {"type": "assistant", "message": {"content": [BLOCK]}, "timestamp_ms": 1},
    {"type": "assistant", "message": {"content": [BLOCK]}},
    {"type": "tool_call", "subtype": "started", "call_id": "c", "tool_call": CALL},
    {"type": "tool_call", "subtype": "completed", "call_id": "c", "tool_call": CALL},
    {"type": "result", "subtype": "success", "result": "a", "usage": {"inputTokens": 1}},
]


@fuzzed
@given(damaged(PRINTED).map(as_lines), st.binary(max_size=3), st.integers(0, 900))
def test_print_mode(decode, stream, noise, cut):
    events, result = decode(stream[:cut] + noise + stream[cut:])
    in_pieces = decode(stream[:cut], noise, stream[cut:])
    assert repr((events, result)) == repr(in_pieces)
    assert_sound(events)
    assert b'"success"' in stream or not result.ok


def update(kind, /, **fields):
    return {"method": "session/update", "params": {"update": {"sessionUpdate": kind, **fields}}}


SPOKEN = [
    update("agent_thought_chunk", content=BLOCK),
    update("agent_message_chunk", content=BLOCK),
    update("plan", entries=[{"content": "do", "status": "pending"}]),
    update("tool_call", toolCallId="c", kind="search", title="Find", rawInput={"_toolName": "x"}),
    {"id": 1, "method": "session/request_permission", "params": {}},
    update("tool_call_update", toolCallId="c", content=[{"content": BLOCK}]),
    update("tool_call_update", toolCallId="c", status="failed", rawOutput={"exitCode": 1}),
    {"id": 1, "error": {"code": -32603, "message": "Internal", "data": {"details": "why"}}},
    {"id": 2, "result": {"stopReason": "end_turn"}},
]


@fuzzed
@given(damaged(SPOKEN).map(as_lines), st.binary(max_size=3), st.integers(0, 1200))
def test_acp(stream, noise, cut):
    events, sent, answers = [], [], ([], [])
    decoder = Decoder(progress := Progress(events.append))
    rpc = Rpc(sent.append)
    rpc.on_request = lambda request: rpc.respond(request, {})
    rpc.on_update = lambda params: decoder.update(mapping(params.get("update")))
    for answer in answers:
        rpc.request("any", {}, answer.append)
    for piece in (stream[:cut], noise, stream[cut:]):
        rpc.feed(piece)
    rpc.close()
    decoder.close()
    assert all(len(answer) <= 1 for answer in answers)
    failure = decoder.settle(mapping(*answers[1] or [None]))
    assert progress.finish(None, failure).ok == (failure is None)
    assert_sound(events)
    assert all(line.count(b"\n") == 1 for line in sent)


def option(name, *values, **fields):
    choices = [{"value": value, "name": value} for value in values]
    return {"id": name, "currentValue": values[0], "options": choices, **fields}


OFFERED = {
    "modes": {"availableModes": [{"id": "agent"}]},
    "models": {"currentModelId": "a[fast=true]", "availableModels": [{"modelId": "a[fast=true]"}]},
    "configOptions": [
        option("model", "gpt-5.5", "default", category="model"),
        option("depth", "low", "high", category="thought_level"),
    ],
}


@fuzzed
@given(damaged(OFFERED), st.sampled_from(["gpt", "auto", "gpt-5.5-high", "a[fast=true]"]))
def test_what_an_agent_advertises(session, name):
    offer = Offer(session)
    assert isinstance(offer.selection or "", str) and isinstance(offer.current_name or "", str)
    with suppress(TurnError):
        model, wishes = select(name, "high", models := offer.models or [AUTO])
        assert model in models
        check_granted(name, model, wishes)


@fuzzed
@given(texts("gpt-", "5.5", "-high", "-fast", " - Name\n", " (current)", "\x1b[2K", "²"))
def test_the_model_listing(output):
    listing = parse_listing(output)
    for requested in (None, "gpt"):
        assert choose_model(requested, "low", {}, listing) in (*listing.ids, "auto", "gpt")


@fuzzed
@given(texts("Logged in as ", "Not logged in", SECRET, "\x1b[1m", "\x1b]0;", "\x9b", "Bearer "))
def test_status_and_causes(said):
    messages = [explain(said, ENVIRONMENT, FAILURE).message]
    try:
        assert (stored_user(said, ENVIRONMENT) or "") in said
    except TurnError as error:
        messages.append(error.message)
    assert not any(bad in text for text in messages for bad in (SECRET, "\x1b", "\x9b", "\0"))


CLI_JSON = {"permissions": {"allow": ["Shell(ls)"], "deny": ["Shell(rm)", "Mcp(a:*)"]}}
MCP_JSON = {
    "mcpServers": {
        "a": {"command": "/bin/sh", "args": ["${A:-b}"], "env": {"K": "v"}, "disabled": False},
        "b": {"type": "http", "url": "http://127.0.0.1/mcp", "headers": {"K": "v"}},
    }
}
SANDBOX_JSON = {"type": "workspace_readonly", "networkPolicy": {"deny": ["a"]}, "autoRun": {}}


@pytest.mark.parametrize(
    ("name", "sound"),
    [
        (".cursor/cli.json", CLI_JSON),
        (".claude/settings.json", CLI_JSON),
        (".cursor/sandbox.json", SANDBOX_JSON),
        (".cursor/permissions.json", SANDBOX_JSON),
    ],
)
@fuzzed
@given(st.data())
def test_a_repositorys_files(workspace, home, write, name, sound, data):
    path = write(workspace / name, data.draw(files(sound)))
    repository = Repository.around(workspace, home)
    try:
        assert all(type(rule) is str for rule in repository.rules()["deny"])
        repository.refuse_hooks()
        repository.refuse_wider_access(forced=False, read_only=False, over_acp=False)
    except TurnError as error:
        assert str(path) in error.message


@fuzzed
@given(files(MCP_JSON))
def test_an_mcp_config(tmp_path, write, content):
    try:
        servers = read_servers([write(tmp_path / "mcp.json", content)], {}, [])
    except TurnError as error:
        assert error.message.startswith(str(tmp_path / "mcp.json"))
    else:
        assert all(type(value) is str for value in file_entries(servers)[1].values())


CONFIGURATION = {
    "command": "bin/cli",
    "force": "never",
    "modelAliases": {"a": "b"},
    "extraArgs": ["--plugin-dir", "here"],
    "accounts": {"a": {"apiKeyFile": "key"}, "b": {"apiKeyEnv": "MY_KEY"}},
}


@fuzzed
@given(files(CONFIGURATION))
def test_the_configuration(config_file, write, content):
    write(config_file, content)
    write(config_file.with_name("key"), SECRET)
    try:
        assert Settings(account="a", env={"MY_KEY": SECRET}).resolved().account.api_key == SECRET
    except TurnError as error:
        assert error.message.startswith(str(config_file))


USAGE = json.loads((FIXTURES / "usage/pro-plus.json").read_bytes())["body"]


@fuzzed
@given(st.sampled_from([200, 200, 200, 403]), files(USAGE))
def test_the_usage_reply(status, body):
    with suppress(TurnError, Drift):
        usage = decode_usage(interpret(status, body, Credential(SECRET, "it", "")), "me")
        assert status == 200 and usage.render().startswith("Usage of me")
        json.dumps(usage.to_json(), allow_nan=False)


@fuzzed
@given(texts("```", "json", "{", "}", "[", "]", '"a"', '"', ":", "1", ",", "\\", "NaN", "so "))
def test_data_in_a_reply(reply):
    try:
        json.dumps(Schema({}).extract(reply), allow_nan=False)
    except TurnError as error:
        assert error.kind is ErrorKind.BAD_REPLY
