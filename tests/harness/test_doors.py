"""What each door sends to a server, and what it makes of the answers."""

import json
import socketserver
import threading
from contextlib import ExitStack

import pytest
from server_hosts import ASK, CANNED_RPC, IDLE, serve

from cursor_conformance.inputs.hosts import load_host
from cursor_conformance.inputs.scenarios import BUILT_IN, load_scenario
from cursor_conformance.limits import MOST_LINES, PastLimit
from cursor_conformance.run.doors import open_door, openai_replies
from cursor_conformance.run.doors.openai import claim_port
from cursor_conformance.run.doors.server import Failed
from cursor_conformance.run.scratch import Scratch


@pytest.fixture
def door(folder):
    with ExitStack() as stack:

        def opened():
            (root := folder.path / "scratch").mkdir()
            scratch = Scratch(root, load_scenario(BUILT_IN / "turn/fresh.yaml"), None, stack)
            door = open_door(load_host(folder.path / "host.yaml"), scratch, "print", 60)
            stack.callback(door.kill)
            return door

        yield opened


def ask(door, **options):
    door.send({"type": "prompt", "text": "hi", **options})
    while (message := door.receive(60))["type"] != "done":
        pass
    return message


def chunk(content, reason=None):
    choice = {"index": 0, "delta": {"content": content}, "finish_reason": reason}
    return f"data: {json.dumps({'choices': [choice]}, ensure_ascii=False)}\n\n"


OPEN = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
STREAM = f"{OPEN}Connection: close\r\n\r\n"
ERROR = '{"error": {"message": "no quota"}}'
STREAMS = {
    "whole": (STREAM + chunk("é\u2028") + chunk("b", "stop") + "data: [DONE]\n\n", "é\u2028b"),
    "ends in silence": (STREAM + chunk("a"), "a"),
    "comments and CRLF": (STREAM + f": hi\n\n{chunk('a')}".replace("\n", "\r\n"), "a"),
    "text after the end": (STREAM + chunk("a") + "data: [DONE]\n\n" + chunk("b"), "a"),
    "an event with no end": (STREAM + chunk("a") + chunk("b").strip(), "a"),
    "no choices": (STREAM + chunk("a") + 'data: {"choices": []}\n\n', "a"),
    "an error": (STREAM + chunk("a") + f"data: {ERROR}\n\n", None),
    "a named error": (STREAM + f"event: error\ndata: {ERROR}\n\n", None),
    "not JSON": (STREAM + "data: <html>\n\n", None),
    "cut chunks": (f"{OPEN}Transfer-Encoding: chunked\r\n\r\n3\r\n:\n\n\r\n", None),
    "too short": (f"{OPEN}Content-Length: 999\r\n\r\n{chunk('a')}", None),
    "a status": (f"HTTP/1.1 429 No\r\nConnection: close\r\n\r\n{ERROR}", None),
    "not HTTP": ("SSH-2.0\r\n\r\n", None),
}


@pytest.fixture
def canned_http():
    """Listens on a port, gives every request the same bytes, and lists the requests."""
    with ExitStack() as stack:

        def listen(port, response):
            requests = []

            class Handler(socketserver.StreamRequestHandler):
                def handle(self):
                    head = b"".join(iter(self.rfile.readline, b"\r\n")).decode().lower()
                    size = int(head.partition("content-length:")[2].split()[0])
                    requests.append((head.split()[1], json.loads(self.rfile.read(size))))
                    self.wfile.write(response.encode())

            server = stack.enter_context(socketserver.TCPServer(("127.0.0.1", port), Handler))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return requests

        yield listen


@pytest.mark.parametrize(("response", "reply"), STREAMS.values(), ids=STREAMS)
def test_a_stream_is_asked_for_and_read_as_the_official_client_does(
    folder, door, canned_http, monkeypatch, response, reply
):
    import openai

    serve(folder, "openai", IDLE)
    ours = door()
    requests = canned_http(port := int(ours.env["PORT"]), response)
    http = openai.DefaultHttpxClient(trust_env=False)
    address = f"http://127.0.0.1:{port}"
    with openai.OpenAI(
        base_url=f"{address}/v1", api_key="k", max_retries=0, http_client=http
    ) as sdk:
        try:
            messages = [{"role": "user", "content": "hi"}]
            chunks = sdk.chat.completions.create(model="auto", messages=messages, stream=True)
            theirs = "".join(choice.delta.content for each in chunks for choice in each.choices)
        except (openai.APIError, ValueError):
            theirs = None
    # Through a proxy, even this same server, the path would be a whole address.
    monkeypatch.setenv("http_proxy", address)
    monkeypatch.setenv("no_proxy", "")
    assert ask(ours).get("text") == theirs == reply
    assert requests[0] == requests[1]


@pytest.mark.parametrize(
    ("choice", "key", "text"),
    [
        ({"message": {"content": [{"type": "text", "text": "a"}] * 2}}, "text", "aa"),
        ({"message": {"content": "a"}, "finish_reason": "length"}, "error", "ended as length"),
        ({"text": "a"}, "error", "is not a chat completion"),
        ({"message": {"content": {"text": "a"}}}, "error", "whose content is text"),
    ],
)
def test_a_plain_reply(folder, door, canned_http, choice, key, text):
    serve(folder, "openai", IDLE, replies=["plain"])
    ours = door()
    canned_http(
        int(ours.env["PORT"]), "HTTP/1.0 200 OK\r\n\r\n" + json.dumps({"choices": [choice]})
    )
    assert text in ask(ours)[key]


def test_a_list_of_models_needs_its_ids():
    with pytest.raises(Failed, match="is not a list of models"):
        openai_replies.models(['{"data": ["auto"]}'])


def test_a_stream_without_end_is_a_flood(folder, door, canned_http):
    serve(folder, "openai", IDLE)
    ours = door()
    canned_http(int(ours.env["PORT"]), STREAM + ":\n\n" * (MOST_LINES + 1))
    assert "has no end" in ask(ours)["error"] and ours.has_flooded()


def test_a_setup_that_floods_is_ended(folder, door):
    serve(folder, "acp", IDLE, setup=["yes"])
    assert door().set_up()["error"].startswith("the setup exited")


def test_a_proxy_that_ignores_sigterm_gives_up_its_port_at_a_restart(folder, door):
    code = """
import http.server, os, signal
signal.signal(signal.SIGTERM, signal.SIG_IGN)
class Proxy(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(500, str(os.getpid()))
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Proxy).serve_forever()
"""
    serve(folder, "openai", code)
    ours = door()
    first = ask(ours)["error"]
    ours.hang_up()
    second = ask(ours)["error"]
    assert second.startswith("HTTP 500") and second != first


def test_a_port_that_one_run_has_claimed_is_given_to_no_other(monkeypatch):
    with claim_port() as first, claim_port() as second:
        held, free = first.getsockname()[1], second.getsockname()[1]
        second.close()
        monkeypatch.setattr("random.SystemRandom.sample", lambda *_: [held, free])
        with claim_port() as third:
            assert third.getsockname()[1] == free


def mcp_server(folder, *answers, **keys):
    canned = {"initialize": [{"result": {"protocolVersion": "2024-11-05"}}], "tools/call": answers}
    serve(folder, "mcp", CANNED_RPC, json.dumps(canned), **keys)


def texts(*each):
    return {"content": [{"type": "text", "text": text} for text in each]}


@pytest.mark.parametrize(
    ("answer", "reply", "key", "text"),
    [
        ({"result": texts("a", "b")}, None, "text", "a\nb"),
        ({"result": texts("note", '{"answer": "a"}')}, "answer", "text", "a"),
        ({"result": texts("b") | {"structuredContent": {"answer": "a"}}}, "answer", "text", "a"),
        ({"result": texts('{"answer": "a", "error": null, "ok": true}')}, "answer", "text", "a"),
        ({"result": texts('{"answer": "a", "status": "failed"}')}, "answer", "error", "failed"),
        ({"result": texts('{"answer": "a", "success": false}')}, "answer", "error", "false"),
        ({"result": texts('{"answer": "", "error": "no quota"}')}, "answer", "error", "no quota"),
        ({"result": texts('{"error": "the model wrote this"}')}, None, "text", "wrote this"),
        ({"result": texts("b")}, "answer", "error", "with a text under 'answer'"),
        ({"result": texts("no quota") | {"isError": True}}, "answer", "error", "no quota"),
        ({"error": {"code": -32602, "message": "No such tool"}}, None, "error", "No such tool"),
        ({"result": "a"}, None, "error", "the server's answer is not"),
        ({"result": {"text": "a"}}, None, "error", "is not the result of a tool call"),
        ({"result": {"structuredContent": {"a": "é"}}}, None, "text", '{"a": "é"}'),
    ],
)
def test_the_result_of_a_tool_call(folder, door, answer, reply, key, text):
    mcp_server(folder, answer, tool=ASK | ({"reply": reply} if reply else {}))
    assert text in ask(door())[key]


def test_a_status_tool_gives_the_facts_that_its_text_shows(folder, door):
    status = {"name": "status", "installed": "version", "logged_in": "^Logged in"}
    mcp_server(folder, {"result": texts("Not logged in, version 1")}, status_tool=status)
    assert ask(door(), type="status")["data"] == {"installed": True, "logged_in": False}


def test_a_line_past_a_limit_is_the_harnesss_trouble_and_no_hang(folder, door):
    serve(
        folder, "mcp", f"input(); print('{{\"a\":' * 9999 + '1' + '}}' * 9999, flush=True)\n{IDLE}"
    )
    ours = door()
    for _ in range(2):
        with pytest.raises(PastLimit, match="a line from the server is"):
            ask(ours)


def test_a_server_that_outlasts_its_input_gets_sigterm(folder, door):
    code = "import signal, sys; signal.signal(signal.SIGTERM, lambda *_: sys.exit('ended'))"
    serve(folder, "mcp", code + CANNED_RPC + IDLE, json.dumps({"initialize": [{"result": {}}]}))
    ours = door()
    assert "is not MCP's result of initialize" in ask(ours)["error"]
    ours.hang_up()
    assert ours.stderr().endswith("ended")


def test_an_mcp_server_gets_a_turns_options_and_answers_to_its_requests(folder, door):
    arguments = {"q": "Say {prompt}", "model": "{model}", "seconds": "{timeout}", "mode": "edit"}
    tool = {"name": "ask", "arguments": arguments, "when": {"read_only": {"mode": "ask"}}}
    back = [{"id": "a", "method": "ping"}, {"id": "b", "method": "sampling/createMessage"}]
    mcp_server(folder, *back, {"result": texts("a")}, tool=tool)
    ours = door()
    ask(ours, text="{model}")
    ask(ours, read_only=True, timeout=3, model="m")
    got = [json.loads(line) for line in ours.stderr().splitlines()]
    assert [each["params"]["arguments"] for each in got if each.get("method") == "tools/call"] == [
        {"q": "Say {model}", "model": "auto", "mode": "edit"},
        {"q": "Say hi", "model": "m", "seconds": 3, "mode": "ask"},
    ]
    assert (got[3]["result"], got[4]["error"]["code"]) == ({}, -32601)


END_TURN = {"result": {"stopReason": "end_turn"}}
MODES = {"currentModeId": "code", "availableModes": [{"id": "code"}, {"id": "plan"}]}


def acp_agent(folder, answers, offers=(), **keys):
    usual = {
        "initialize": [{"result": {"protocolVersion": 1, **dict(offers)}}],
        "session/new": [{"result": {"sessionId": "a", "modes": MODES}}],
        "session/set_mode": [{"result": {}}],
        "session/prompt": [END_TURN],
    }
    serve(folder, "acp", CANNED_RPC, json.dumps(usual | answers), **keys)


def update(kind, /, **fields):
    params = {"sessionId": "a", "update": {"sessionUpdate": kind, **fields}}
    return {"method": "session/update", "params": params}


def received(door):
    door.hang_up()
    return [json.loads(line) for line in door.stderr().splitlines()]


@pytest.mark.parametrize(
    ("method", "result", "error"),
    [
        ("initialize", {"protocolVersion": 2}, "in version 1 of ACP"),
        ("session/new", {}, "is not the result of session/new"),
        ("session/new", {"sessionId": "a"}, "does not offer any of the modes"),
        ("session/prompt", {}, "is not the result of session/prompt"),
    ],
)
def test_an_agents_result_that_an_editor_cannot_use(folder, door, method, result, error):
    acp_agent(folder, {method: [{"result": result}]})
    assert error in ask(door(), read_only=True)["error"]


def test_a_plan_is_part_of_the_reply_only_while_the_mode_is_read_only(folder, door):
    plan = update("plan", entries=[{"content": "one"}])
    call = update("tool_call", kind="think", content=[{"content": {"text": "two"}}])
    acp_agent(folder, {"session/prompt": [plan, call, END_TURN]})
    ours = door()
    assert (ask(ours, read_only=True)["text"].split(), ask(ours)["text"]) == (["one", "two"], "")
    modes = [each["params"] for each in received(ours) if each.get("method") == "session/set_mode"]
    assert [each["modeId"] for each in modes] == ["plan", "code"]


def test_a_command_that_exits_badly_is_shown_as_failed(folder, door):
    call = update("tool_call", kind="execute", status="completed", rawOutput={"exitCode": 1})
    acp_agent(folder, {"session/prompt": [call, END_TURN]})
    (ours := door()).send({"type": "prompt", "text": "hi"})
    assert ours.receive(60) == {"type": "tool", "name": "shell", "status": "failed"}


def test_a_permission_request_with_no_way_to_reject_is_cancelled(folder, door):
    params = {"sessionId": "a", "options": [{"kind": "allow_once", "optionId": "yes"}]}
    request = {"method": "session/request_permission", "params": params}
    acp_agent(folder, {"session/prompt": [request, END_TURN]})
    ask(ours := door())
    assert received(ours)[-1]["result"] == {"outcome": {"outcome": "cancelled"}}


def test_a_session_is_resumed_if_it_cannot_be_loaded(folder, door):
    offers = {"agentCapabilities": {"sessionCapabilities": {"resume": {}}}}
    acp_agent(folder, {"session/resume": [{"result": {}}]}, offers, features=["restart"])
    ask(ours := door())
    ours.hang_up()
    assert ask(ours)["ok"] and received(ours)[-2]["method"] == "session/resume"


@pytest.mark.parametrize("answers", [[{"result": {}}], []], ids=["at once", "never"])
def test_an_agent_that_wants_a_sign_in_is_asked_again_only_after_one(folder, door, answers):
    refusal = {"error": {"code": -32000, "message": "Sign in"}}
    offers = {"authMethods": [{"id": "browser"}]}
    acp_agent(folder, {"session/new": [refusal], "authenticate": answers}, offers)
    ours = door()
    ours.deadline = 60 if answers else 0
    ours.send({"type": "prompt", "text": "hi"})
    while not (done := ours.receive(0.05)):
        pass
    asked = [each["method"] for each in received(ours)]
    assert (done["error"], asked[2:]) == (
        "Sign in",
        ["authenticate"] + ["session/new"] * len(answers),
    )
