import base64
import json

import pytest

from cursor_conformance.inputs.pictures import png_holding

RECALL = {"recall": r"word-\w+"}
SHELL = {"shell": {"command": "cat a", "stdout": "word-out"}}
PLAN = {"plan": {"name": "A plan", "text": "Do it."}}
QUESTION = {"question": {"prompt": "Which?", "options": ["word-a", "word-b"]}}
UNKNOWN_METHOD = {"error": {"code": -32601, "message": "Method not found"}}
PICKER = {"_meta": {"parameterizedModelPicker": True}}


def outcome(name, **more):
    return {"result": {"outcome": {"outcome": name, **more}}}


def outcomes(cli):
    return [record["outcome"] for record in cli.fake.records() if record["type"] == "tool"]


def test_load_replays_before_its_result_and_remembers(cli, acp):
    cli.steps({"say": "noted it"})
    first = acp().begin()
    unused = first.call("session/new", cwd=str(cli.workspace), mcpServers=[])["sessionId"]
    first.prompt("word-one")
    second = acp()
    second.call("initialize", protocolVersion=1)
    [row] = second.call("session/list")["sessions"]
    assert (row["sessionId"], row["cwd"]) == (first.session, str(cli.workspace))
    assert second.load(unused)["code"] == -32602
    assert list(second.load(first.session)) == ["modes", "models", "configOptions"]
    assert [update["content"]["text"] for update in second.updates()] == ["word-one", "noted it"]
    cli.steps(RECALL)
    assert second.reply() == "word-one"
    assert cli.reply("--resume", first.session) == "I do not know."


@pytest.mark.parametrize(("version", "loads"), [("2026.05", True), ("2026.03", False)])
def test_older_builds_replay_nothing_or_cannot_load(cli, acp, version, loads):
    cli.fake.use_version(version)
    first = acp().begin()
    first.prompt()
    second = acp()
    assert ("modes" in second.load(first.session)) == loads
    assert second.updates() == []


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (outcome("selected", optionId="allow-once"), "word-out"),
        (outcome("selected", optionId="reject-once"), "I do not know."),
        (outcome("selected", optionId="allow_once"), "I do not know."),
        ({"result": {"outcome": "selected", "optionId": "allow-once"}}, "I do not know."),
        (UNKNOWN_METHOD, "I do not know."),
    ],
)
def test_permission(cli, acp, answer, expected):
    cli.steps(SHELL, RECALL)
    client = acp(lambda request: answer).begin()
    assert client.reply() == expected
    assert [request["id"] for request in client.requests] == [0]
    assert client.updates("tool_call_update")[-1]["status"] == "completed"


@pytest.mark.parametrize("allowed", [[], None, 1, "Shell(ls)"])
def test_allow_always_is_saved_for_the_user(cli, acp, allowed):
    cli.write("~/.cursor/cli-config.json", {"version": 1, "permissions": {"allow": allowed}})
    cli.steps(SHELL, SHELL)
    client = acp(lambda request: outcome("selected", optionId="allow-always")).begin()
    client.prompt()
    assert len(client.requests) == 1
    saved = json.loads((cli.home / ".cursor/cli-config.json").read_text())
    assert saved["permissions"]["allow"] == ["Shell(cat)"]


@pytest.mark.parametrize(("version", "asks"), [("2026.11", 0), ("2026.08", 1)])
def test_force(cli, acp, version, asks):
    cli.fake.use_version(version)
    cli.steps(SHELL)
    client = acp(None, "--force").begin()
    client.prompt()
    assert len(client.requests) == asks


@pytest.mark.parametrize(
    ("step", "answers", "expected"),
    [
        (PLAN, [outcome("accepted")], "ok"),
        (PLAN, [outcome("rejected")], "rejected"),
        (PLAN, [{"result": {"outcome": "accepted"}}], "rejected"),
        (PLAN, [UNKNOWN_METHOD], "ok"),
        (QUESTION, [outcome("answered", answers=[])], "ok"),
        (QUESTION, [outcome("skipped")], "rejected"),
        (QUESTION, [UNKNOWN_METHOD, outcome("selected", optionId="word-a")], "ok"),
    ],
)
def test_plans_and_questions_wait_for_their_answer(cli, acp, step, answers, expected):
    cli.steps(step)
    client = acp(lambda request: answers[request["id"]]).begin()
    client.prompt()
    assert (len(client.requests), outcomes(cli)) == (len(answers), [expected])
    assert "sessionId" not in client.requests[0]["params"]


def test_the_other_extension_requests_do_not_wait(cli, acp):
    cli.steps(
        {"todos": ["a"]}, {"task": {"description": "a", "prompt": "b"}}, {"generate_image": "a"}
    )
    client = acp(lambda request: None).begin()
    assert client.prompt() == {"stopReason": "end_turn"}
    methods = [request["method"] for request in client.requests]
    assert methods == ["cursor/update_todos", "cursor/task", "cursor/generate_image"]


@pytest.mark.parametrize("by_prompt", [False, True])
@pytest.mark.parametrize(("step", "record"), [("hold", "hold"), (SHELL, "turn")])
def test_a_cancelled_turn_is_forgotten_and_the_session_goes_on(cli, acp, step, record, by_prompt):
    cli.fake.script({"turns": [{"steps": [step]}, {"steps": [RECALL]}]})
    client = acp(lambda request: None).begin()
    prompt = [{"type": "text", "text": "word-one"}]
    client.send(
        id="first", method="session/prompt", params={"sessionId": client.session, "prompt": prompt}
    )
    cli.fake.wait_for(record)
    if not by_prompt:
        client.send(method="session/cancel", params={"sessionId": client.session})
    assert client.reply() == "I do not know."
    assert {
        "jsonrpc": "2.0",
        "id": "first",
        "result": {"stopReason": "cancelled"},
    } in client.received


def test_a_failure_arrives_as_text(cli, acp):
    cli.steps({"say": "So far"}, {"error": "offline"}, {"say": "never"})
    client = acp().begin()
    assert client.reply() == "So far\n\nError: RetriableError: Connection stalled"
    assert client.received[-1]["result"] == {"stopReason": "end_turn"}


def test_an_image_block(cli, acp):
    cli.steps(RECALL)
    data = base64.b64encode(png_holding("word-image")).decode()
    blocks = [{"type": "image", "mimeType": "image/png", "data": text} for text in ("x", data)]
    assert acp().begin().reply(*blocks) == "word-image"


def test_file_requests_are_sent_as_written(cli, acp):
    cli.steps(
        {"fs_read": {"path": "../a", "line": 2}}, {"fs_write": {"path": "/b", "text": "c"}}, RECALL
    )
    answers = [{"result": {"content": "word-file"}}, UNKNOWN_METHOD]
    client = acp(lambda request: answers[request["id"]]).begin()
    assert client.reply() == "word-file"
    assert [(request["method"], request["params"]) for request in client.requests] == [
        (
            "fs/read_text_file",
            {"sessionId": client.session, "path": f"{cli.workspace}/../a", "line": 2},
        ),
        ("fs/write_text_file", {"sessionId": client.session, "path": "/b", "content": "c"}),
    ]
    assert outcomes(cli) == ["ok", "failed"]


def test_bracketed_ids_are_taken_only_as_listed(cli, acp):
    client = acp().begin()
    listed = [row["modelId"] for row in client.state["models"]["availableModels"]]
    opus = "claude-opus-4-8[thinking=true,effort=high,fast=false]"
    assert {"default[]", "composer-2.5[fast=true]", opus} <= set(listed)
    for refused in ("auto", "composer-2.5", "gpt-5.5-high", opus.replace("high", "low")):
        assert client.set("model", refused)["data"] == {
            "message": f"Invalid model value: {refused}"
        }
    assert client.call("session/set_model", sessionId=client.session, modelId=opus) == {}
    assert client.set("effort", "low")["data"] == {"message": "Unknown model config option: effort"}
    client.prompt()
    assert cli.fake.turns()[0]["model"] == "claude-opus-4-8-thinking-high"
    assert (
        "claude-opus-4-8-thinking-high - Claude Opus 4.8 1M Thinking (current)"
        in cli.run("models").stdout
    )


def test_the_picker_has_bare_ids_and_parameters(cli, acp):
    client = acp().begin(PICKER)
    assert {"modelId": "gpt-5.5", "name": "GPT-5.5"} in client.state["models"]["availableModels"]
    assert client.set("model", "default[]")["code"] == -32602
    options = {option["id"]: option for option in client.set("model", "gpt-5.5")["configOptions"]}
    assert list(options) == ["mode", "model", "reasoning", "fast"]
    efforts = [choice["value"] for choice in options["reasoning"]["options"]]
    assert efforts == ["none", "low", "medium", "high", "extra-high"]
    assert client.set("reasoning", "max")["data"] == {"message": "Invalid value for reasoning: max"}
    client.set("reasoning", "extra-high")
    client.prompt()
    assert cli.fake.turns()[0]["model"] == "gpt-5.5-extra-high"
    assert len(client.call("cursor/list_available_models")["models"]) == len(
        options["model"]["options"]
    )


def test_modes(cli, acp):
    cli.steps({"write": {"path": "a", "text": "a"}})
    client = acp().begin()
    assert client.call("session/set_mode", sessionId=client.session, modeId="ask") == {}
    assert client.updates() == [{"sessionUpdate": "current_mode_update", "currentModeId": "ask"}]
    client.prompt()
    assert client.set("mode", "agent")["configOptions"][0]["currentValue"] == "agent"
    client.prompt()
    assert outcomes(cli) == ["read-only", "ok"]
    assert client.set("mode", "x")["data"]["details"].startswith("Invalid mode ID: x. Valid modes:")


def test_bad_input(acp):
    client = acp()
    client.process.stdin.write("not json\n[1]\n")
    error = client.call("session/new", cwd=3)
    assert (error["code"], [problem["path"] for problem in error["data"]]) == (
        -32603,
        [["cwd"], ["mcpServers"]],
    )
    assert client.call("session/cancel")["code"] == -32601
    assert client.call("authenticate", methodId="x")["code"] == -32602
    for params in ({"cwd": "/", "mcpServers": [1]}, {"cwd": "\0", "mcpServers": []}):
        assert client.call("session/new", **params)["code"] == -32603
    assert len(client.received) == 5
    assert client.close() == 0


def test_logging_in(cli, acp):
    def new(client):
        return client.call("session/new", cwd=str(cli.workspace), mcpServers=[])

    cli.fake.script({"account": "logged-out", "api_key": "invalid"})
    assert new(acp(None, "--api-key=k"))["data"] == {
        "message": "Failed to initialize session services"
    }
    headless = acp(env={"NO_OPEN_BROWSER": "1"}).call("authenticate", methodId="cursor_login")
    assert headless["data"]["message"].startswith("Failed to open browser for login.")
    client = acp()
    client.send(id="pending", method="authenticate", params={"methodId": "cursor_login"})
    assert new(client)["code"] == -32000
    assert len(client.received) == 1
    cli.fake.script({"account": "logged-out", "authenticate": "succeeds"})
    assert client.call("authenticate", methodId="cursor_login") == {}
    assert "sessionId" in new(client)


def test_a_stored_login_beats_a_key(cli, acp):
    acp(env={"CURSOR_API_KEY": "k"}).begin().prompt()
    assert cli.fake.turns()[0]["auth"] == "login"


def test_a_clients_server_is_called_and_its_secret_is_not_logged(cli, acp):
    cli.add_server("mine", "word-served", "unused.json")
    entry = json.loads((cli.workspace / "unused.json").read_text())["mcpServers"]["mine"]
    server = {"name": "mine", **entry, "env": [{"name": "PIN", "value": "s3cr3t"}]}
    cli.steps({"mcp": {"server": "mine", "tool": "reveal"}}, RECALL)
    assert acp(None, "-f").begin(servers=[server]).reply() == "word-served"
    assert "s3cr3t" not in (cli.fake.directory / "calls.jsonl").read_text()
