"""The official SDK's client against the fake."""

import asyncio
import json

import acp as sdk
import pytest
from acp import schema

MODELS = {
    "session/update": schema.SessionNotification,
    "session/request_permission": schema.RequestPermissionRequest,
    "fs/read_text_file": schema.ReadTextFileRequest,
    "initialize": schema.InitializeResponse,
    "session/new": schema.NewSessionResponse,
    "session/load": schema.LoadSessionResponse,
    "session/list": schema.ListSessionsResponse,
    "session/set_mode": schema.SetSessionModeResponse,
    "session/set_config_option": schema.SetSessionConfigOptionResponse,
    "session/prompt": schema.PromptResponse,
}


class Client:
    async def session_update(self, session_id, update, **_):
        pass

    async def request_permission(self, options, **_):
        outcome = schema.AllowedOutcome(outcome="selected", option_id=options[0].option_id)
        return schema.RequestPermissionResponse(outcome=outcome)

    async def read_text_file(self, **_):
        return schema.ReadTextFileResponse(content="word-file")


async def converse(cli, session=None):
    place = {"cwd": str(cli.workspace), "mcp_servers": []}
    agent = sdk.spawn_agent_process(
        Client(), str(cli.fake.path), "acp", env=cli.env, cwd=cli.workspace
    )
    async with agent as (connection, _):
        await connection.initialize(protocol_version=1)
        if session:
            assert (await connection.list_sessions()).sessions[0].session_id == session
            await connection.load_session(session_id=session, **place)
        else:
            session = (await connection.new_session(**place)).session_id
        await connection.set_session_mode(session_id=session, mode_id="agent")
        await connection.set_config_option(session_id=session, config_id="model", value="default[]")
        answer = await connection.prompt(
            session_id=session, prompt=[schema.TextContentBlock(type="text", text="hi")]
        )
        assert answer.stop_reason == "end_turn"
    return session


def test_turns_complete_and_every_message_fits_its_methods_model(cli):
    tools = [
        {"shell": "date"},
        {"write": {"path": "a", "text": "a"}},
        {"read": "a"},
        {"fs_read": "a"},
    ]
    cli.steps({"think": "Hm."}, *tools, {"recall": r"word-\w+"})
    asyncio.run(converse(cli, asyncio.run(converse(cli))))
    assert [r["outcome"] for r in cli.fake.records() if r["type"] == "tool"] == ["ok"] * 8
    seen = set()
    for call in cli.fake.calls():
        asked = {
            m["id"]: m["method"] for m in map(json.loads, call.stdin.splitlines()) if "method" in m
        }
        for message in map(json.loads, call.stdout.splitlines()):
            method = message.get("method") or asked[message["id"]]
            MODELS[method].model_validate(message.get("params", message.get("result")))
            seen.add(method)
        assert "word-file" in call.stdout
    assert seen == MODELS.keys()


def test_those_models_do_refuse_a_malformed_update():
    update = {"sessionUpdate": "agent_message_chunk", "content": "text"}
    with pytest.raises(ValueError, match="content"):
        schema.SessionNotification.model_validate({"sessionId": "s", "update": update})
