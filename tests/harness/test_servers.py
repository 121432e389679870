"""Hosts that are servers: their host files, and the verdicts that they get."""

import json
import sys

import pytest
from checkout import ROOT
from manual import blocks
from server_hosts import ASK, CANNED_RPC, IDLE, KEYS, serve

from cursor_conformance.inputs.hosts import load_host
from defects.servers import SUBJECTS
from fake_cursor_agent.documents import DocumentError


@pytest.mark.parametrize("kind", KEYS)
def test_a_sound_server_on_the_official_sdk_passes_strictly(folder, kind):
    next(subject for subject in SUBJECTS if subject.name == kind).build(folder.path)
    names = ["session/new-process", "turn/cancel", "life/two-at-once", "model/default-kept"]
    done = folder.run("--strict", "-n1", *(f"--only={name}" for name in names))
    assert (done.returncode, folder.statuses()) == (0, dict.fromkeys(names, "passed")), done.stdout


@pytest.mark.parametrize(
    "name", ["acp/permission-answers", "acp/rejection-reported", "bridge/stdio"]
)
def test_the_editor_answers_permission_requests_and_brings_servers(folder, name):
    features = ["approve", "tools", "mcp"]
    folder.host(serves="acp", transport="acp", features=features, command=["cursor-agent", "acp"])
    result, _ = folder.play_once(name, "acp")
    assert (result["status"], result["findings"]) == ("passed", [])


@pytest.mark.parametrize("kind", KEYS)
def test_a_server_that_dies_gets_one_finding_with_its_stderr(folder, kind):
    serve(folder, kind, "raise KeyError('MY_SETTING')")
    result, _ = folder.play_once("turn/fresh")
    [finding] = result["findings"]
    assert "the server exited 1" in finding["message"]
    assert result["stderr"].count("KeyError: 'MY_SETTING'") == 1


@pytest.mark.parametrize(
    ("kind", "state"),
    [
        ("openai", "had not begun to listen"),
        ("mcp", 'had not answered initialize, and had written "<html>"'),
        ("acp", 'had not answered initialize, and had written "<html>"'),
    ],
)
def test_a_server_that_never_answers_gets_one_finding_with_its_stderr(folder, kind, state):
    code = (
        "import sys; sys.stdin.readline(); print('<html>', flush=True); sys.stderr.write('oh\\n')"
    )
    serve(folder, kind, f"{code}\n{IDLE}")
    result, _ = folder.play_once("turn/fresh", deadline=3)
    [finding] = result["findings"]
    assert (state in finding["message"], result["stderr"]) == (True, "oh")


def test_a_web_server_of_another_kind_gets_one_finding_with_its_stderr(folder):
    code = """
import http.server, os
class Page(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"<html>")
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Page).serve_forever()
"""
    serve(folder, "openai", code)
    result, _ = folder.play_once("turn/fresh")
    [finding] = result["findings"]
    assert "is not a chat completion" in finding["message"]
    assert "POST /v1/chat/completions" in result["stderr"]


def test_a_fault_of_only_one_kind_of_reply_says_which(folder):
    next(s for s in SUBJECTS if s.name == "openai-plain-error-is-a-reply").build(folder.path)
    result, _ = folder.play_once("fault/crash-mid-turn")
    assert [each["message"][:19] for each in result["findings"]] == ["with a plain reply,"]
    assert result["transcript"].endswith(".plain.jsonl")


def test_plain_json_in_place_of_a_stream_is_named(folder):
    code = """
import http.server, json, os, subprocess
class Proxy(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        argv = ["cursor-agent", "-pf", "--", asked["messages"][-1]["content"]]
        message = {"content": subprocess.check_output(argv, text=True)}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"\\n" + json.dumps({"choices": [{"message": message}]}).encode())
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Proxy).serve_forever()
"""
    serve(folder, "openai", code)
    done = folder.run("-n1", "--only=turn/fresh")
    assert done.returncode == 1 and "`replies: [plain]`" in done.stdout


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"serves": "openai"}, 'put "{port}" in its command or env'),
        ({"command": [sys.executable, "{port}"]}, "{port} needs 'serves: openai'"),
        ({"serves": "acp", "command": [sys.executable, "{prompt}"]}, "take {prompt} out"),
        ({"serves": "acp", "features": ["timeout"]}, "'timeout' needs a driver; 'serves: acp' can"),
        ({"serves": "mcp"}, "needs a 'tool'"),
        ({"tool": ASK}, "'tool' needs 'serves: mcp'"),
        ({"serves": "mcp", "tool": {"name": "ask"}}, 'must hold "{prompt}"'),
        ({"serves": "mcp", "tool": ASK, "features": ["stream"]}, "'stream' needs a driver"),
        ({"serves": "mcp", "tool": ASK, "features": ["model"]}, "'model' needs {model}"),
        ({"serves": "mcp", "tool": ASK, "features": ["status"]}, "needs a status_tool"),
        ({"serves": "mcp", "tool": ASK | {"arguments": {"q": "{promt}"}}}, "unknown placeholder"),
        ({"serves": "mcp", "tool": ASK | {"arguments": {"q": {"prompt": None}}}}, "put quotes"),
        ({"serves": "mcp", "tool": ASK | {"when": {"model": {"id": "{session}"}}}}, "tool.session"),
    ],
)
def test_a_host_file_that_cannot_work_is_refused(folder, keys, cause):
    folder.host(**{"command": [sys.executable]} | keys)
    with pytest.raises(DocumentError) as raised:
        load_host(folder.path / "host.yaml")
    assert cause in str(raised.value)


def test_the_host_files_in_the_manual_and_the_example_load(folder):
    example = ROOT / "examples/agent-intern/host.yaml"
    kinds = []
    shown = [text for text in blocks("hosts.md", "yaml") if "serves:" in text]
    for text in [*shown, example.read_text("utf-8")]:
        for program in ("my-proxy", "my-server", "my-adapter", "agent-intern"):
            text = text.replace(f"[{program}", '["{python}"')
        kinds.append(load_host(folder.write("host.yaml", text)).serves)
    assert kinds == ["openai", "mcp", "acp", "mcp"]


@pytest.mark.parametrize(
    ("ids", "status"),
    [
        (["default[]", "gpt-5.2[reasoning=medium]", "brand-new-1[]"], "passed"),
        (["cursor/auto", "cursor/gpt-5.2", "cursor/brand-new-1"], "passed"),
        (["auto", "gpt-5.2\x1b[0m", "brand-new-1"], "failed"),
    ],
)
def test_a_list_of_models_may_have_a_prefix_or_the_ids_of_acp(folder, ids, status):
    models = {"availableModels": [{"modelId": each, "name": "A model"} for each in ids]}
    canned = {
        "initialize": [{"result": {"protocolVersion": 1}}],
        "session/new": [{"result": {"sessionId": "a", "models": models}}],
    }
    serve(folder, "acp", CANNED_RPC, json.dumps(canned), features=["models"])
    found = folder.play_once("probe/models")[0]["findings"]
    assert ("expect.data" in [finding["rule"] for finding in found]) == (status == "failed")


def test_a_stream_that_just_ends_is_told_to_send_an_error_event(folder):
    next(s for s in SUBJECTS if s.name == "openai-swallows-error-in-stream").build(folder.path)
    finding = folder.play_once("fault/crash-mid-turn")[0]["findings"][0]
    assert finding["fix"].startswith("send an error event")


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("turn/json-reply", "passed"),
        ("turn/empty-reply", "failed"),
        ("fault/stdout-noise", "failed"),
    ],
)
def test_an_adapter_that_falls_back_on_the_raw_output(folder, name, status):
    code = (ROOT / "tests/harness/first_hosts/careless_adapter.py").read_text()
    code = code.replace('"-pf"', '"-pf", "--output-format=json"').replace(
        '"text": reply', '"text": reply[0] == "{" and json.loads(reply)["result"] or reply'
    )
    serve(folder, "acp", code, "{}")
    result, _ = folder.play_once(name)
    assert (result["status"], "raw output" in str(result["findings"])) == (
        status,
        status == "failed",
    )


@pytest.mark.parametrize(("when", "status"), [("at its start", "passed"), ("later", "failed")])
def test_a_server_may_decline_to_start_with_a_broken_cli_but_not_leave_later(folder, when, status):
    hello = """read -r hello; echo '{"id": 1, "result": {"protocolVersion": 1}}'; read -r next;"""
    script = hello * (when == "later") + "cursor-agent acp </dev/null; exit 3"
    folder.host(serves="acp", transport="acp", command=["sh", "-c", script])
    assert folder.play_once("life/agent-exits-at-once", "acp")[0]["status"] == status
