"""`init -- COMMAND`."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from checkout import ROOT

from cursor_conformance.init.drafts import first_draft
from cursor_conformance.init.features import PROOFS, is_proven
from cursor_conformance.init.host_file import host_file
from cursor_conformance.init.kinds import find_kind
from cursor_conformance.init.mcp_servers import Offer, try_mcp
from cursor_conformance.init.openai_servers import place_the_port, with_given_port
from cursor_conformance.init.trials import play
from cursor_conformance.inputs.features import FEATURES

HOSTS = Path(__file__).with_name("first_hosts")
README = ROOT / "README.md"
EXAMPLES = re.findall(r"`cursor-conformance init -- python (\S+)`", README.read_text("utf-8"))
FOUND = {
    "bot.py": {
        "command": [sys.executable, "{here}/bot.py", "--model", "{model}", "--", "{prompt}"],
        "transport": "print",
        "features": ["model"],
    },
    "proxy.py": {
        "serves": "openai",
        "env": {"SMALL_PROXY_PORT": "{port}"},
        "replies": ["plain"],
        # It goes on after a disconnect, and any client can cause one.
        "features": ["resume", "model", "system_prompt", "cancel", "restart", "new_chat"],
    },
    "mcp_server.py": {
        "serves": "mcp",
        "follow_up_tool": {
            "name": "cursor_reply",
            "arguments": {"question": "{prompt}", "chatId": "{session}"},
            "reply": "answer",
            "session": "chatId",
        },
    },
    "acp_agent.py": {"serves": "acp", "transport": "acp"},
}


def written(folder, name="host.yaml"):
    return yaml.safe_load((folder.path / name).read_text("utf-8"))


@pytest.mark.parametrize("script", FOUND)
def test_each_kind_in_the_readme_gets_a_verdict_in_two_commands(folder, script):
    assert script in EXAMPLES
    shutil.copy(HOSTS / script, folder.path)
    done = folder.command("init", "--", sys.executable, script)
    assert done.returncode == 0, done.stdout
    assert {path.name for path in folder.path.iterdir()} == {script, "host.yaml"}
    host = written(folder)
    assert {key: host.get(key) for key in FOUND[script]} == FOUND[script]
    assert "usage" not in host["features"]
    assert ("resume" in host["features"]) == (script != "bot.py")
    second = shlex.split(done.stdout.splitlines()[-1])[1:]
    assert folder.command(*second, "-n1", "--only=turn/fresh").returncode == 0


def test_a_driver_declares_only_what_it_does(folder):
    folder.command("init", "starter")
    assert folder.command("init", "--", sys.executable, "starter/driver.py").returncode == 0
    assert written(folder)["features"] == ["resume", "model"]
    assert "#   cancel         turn/cancel" in (folder.path / "host.yaml").read_text()


@pytest.mark.parametrize(
    ("feature", "offer"),
    [("restart", {"loadSession": True}), ("images", {"promptCapabilities": {"image": True}})],
)
def test_an_agent_has_a_feature_that_it_gets_wrong_only_if_it_offers_it(feature, offer):
    for offered in (offer, {}):
        command = [sys.executable, "-S", str(HOSTS / "careless_adapter.py"), json.dumps(offered)]
        plain = play({"name": "a", "serves": "acp", "command": command})
        assert bool(is_proven(feature, plain)) == bool(offered)


@pytest.mark.parametrize(
    ("usage", "has_it"),
    [({"output": 23, "cache_read": 0}, True), ({"input": 9, "output": 3}, False), (None, False)],
    ids=["one count is wrong", "estimates", "none"],
)
def test_a_driver_has_usage_if_it_gets_any_count_right(usage, has_it):
    done = json.dumps({"type": "done", "ok": True, "text": "", "usage": usage})
    turn = "cursor-agent -pf --output-format json hi >/dev/null"
    command = ["sh", "-c", f"while read -r line; do {turn}; echo '{done}'; done"]
    assert is_proven("usage", play({"name": "a", "command": command})) == has_it


def test_a_port_variable_is_found_in_the_package_behind_a_script_from_pip(folder):
    packages = folder.path / "lib/python3/site-packages"
    folder.write(f"{packages}/gateway/main.py", (HOSTS / "proxy.py").read_text())
    script = folder.write("bin/serve", f"#!{sys.executable}\nfrom gateway import main\n")
    script.chmod(0o755)
    draft = {"name": "a", "command": [str(script)], "env": {"PYTHONPATH": str(packages)}}
    assert place_the_port(draft, "", lambda: "")["env"]["SMALL_PROXY_PORT"] == "{port}"


def test_a_proxy_under_another_path_is_told_to_name_it(folder):
    code = (HOSTS / "proxy.py").read_text()
    check = 'if self.path != "/api/chat/completions": return self.send_error(404)\n        if body'
    folder.write("proxy.py", code.replace("if body", check).replace("-pf", "-p"))
    command = ["--", "SMALL_PROXY_PORT={port}", sys.executable, "-S", "proxy.py"]
    assert "--base-path" in folder.command("init", *command).stdout
    assert "does not pass --trust" in folder.command("init", "--base-path=/api/", *command).stdout


def fussy_proxy(*words):
    return find_kind(first_draft([*words, sys.executable, "-S", str(HOSTS / "fussy_proxy.py")], ""))


def test_a_proxy_gets_its_own_port_key_model_and_kind_of_reply():
    trial = fussy_proxy("DB_PORT=5432", "BOT_TOKEN=other", "PROXY_KEY=sesame")
    assert trial.draft["env"].items() >= {"PORT": "{port}", "DB_PORT": "5432"}.items()
    found = [trial.draft[key] for key in ("api_key", "default_model", "replies")]
    assert found == ["sesame", "cursor/auto", ["plain"]]
    assert is_proven("model", trial)  # It lists models, though it ignores the one chosen.


def test_a_proxy_is_never_sent_cursors_key_as_its_own():
    trial = fussy_proxy("PORT={port}", "CURSOR_API_KEY=sesame")
    assert "or with its key as NAME=VALUE" in trial.failure()


@pytest.mark.parametrize(("port", "is_free"), [("int(sys.argv[1])", True), ("0", False)])
def test_a_port_that_is_a_bare_number_or_cannot_be_chosen(folder, port, is_free):
    code = (HOSTS / "proxy.py").read_text().replace("import os", "import sys")
    script = folder.write("proxy.py", re.sub(r"int\(os.*?\)\)", port, code))
    # A port of 0 is any free one.
    trial = find_kind(first_draft([sys.executable, "-S", str(script), "0000"], ""))
    assert trial.works == is_free
    assert is_free or "always listens on port" in trial.failure()


def test_a_base_path_is_refused_for_a_host_that_is_no_http_server(folder):
    done = folder.command("init", "--base-path=/api", "--", "cursor-agent", "-pf", "{prompt}")
    assert (done.returncode, "is for an HTTP server" in done.stderr) == (2, True)
    assert not (folder.path / "host.yaml").exists()


@pytest.mark.parametrize(
    ("schema", "value"), [({"enum": ["codex", "cursor-cli"]}, "cursor-cli"), ({}, "cursor")]
)
def test_a_tool_for_several_agents_is_told_to_use_cursor(schema, value):
    offer = Offer("run", "", {"goal": {"type": "string"}, "backend": schema}, ["goal"], [])
    assert offer.entry(with_options=True)["arguments"] == {"goal": "{prompt}", "backend": value}


def test_a_tools_other_arguments_are_filled_from_their_schemas():
    options = {"type": "object", "properties": {"cwd": {}}, "required": ["cwd"]}
    required = {"task": {}, "format": {"enum": ["text"]}, "n": {"default": 1}, "options": options}
    offer = Offer("run", "", required | {"mode": {"enum": ["agent", "ask"]}}, list(required), [])
    filled = {"task": "{prompt}", "format": "text", "n": 1, "options": {"cwd": "{workspace}"}}
    when = {"read_only": {"mode": "ask"}}
    assert offer.entry(with_options=True) == {"name": "run", "arguments": filled, "when": when}


def test_a_required_argument_that_cannot_be_guessed_is_named():
    schema = {"properties": {"prompt": {}}, "required": ["prompt", "ticket"]}
    trial = try_mcp({"name": "a", "command": ["false"]}, [{"name": "ask", "inputSchema": schema}])
    assert "needs a value for: ticket." in trial.failure()


def test_a_tool_that_takes_the_chats_id_serves_later_prompts_too(folder):
    code = (HOSTS / "mcp_server.py").read_text()
    script = folder.write("s.py", code.replace('name == "cursor_reply"', '"chatId" in arguments'))
    draft = first_draft([sys.executable, "-S", str(script), "cursor_reply"], "")
    assert find_kind(draft).draft["tool"]["arguments"]["chatId"] == "{session}"


def test_a_model_that_the_user_gave_becomes_the_default():
    draft = find_kind(first_draft(["cursor-agent", "-pf", "--model=gpt-5.2", "{prompt}"], "")).draft
    assert (draft["command"][2], draft["default_model"]) == ("--model={model}", "gpt-5.2")


ACP_CLIENT = """
import json, os, subprocess, sys
cli = subprocess.Popen(["cursor-agent", "acp"], stdin=-1, stdout=-1, text=True)
def ask(method, **params):
    request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
    print(json.dumps(request), file=cli.stdin, flush=True)
    return next(m for m in map(json.loads, cli.stdout) if m.get("id") == method)["result"]
ask("initialize", protocolVersion=1)
session = ask("session/new", cwd=os.getcwd(), mcpServers=[])
prompt = [{"type": "text", "text": sys.argv[1]}]
ask("session/prompt", sessionId=session["sessionId"], prompt=prompt)
cli.communicate()
"""


def test_a_host_that_takes_a_transport_is_tried_on_both():
    script = 'test "$1" = acp && exec "$2" -Sc "$3" "$0"; exec cursor-agent -pf "$0"'
    words = ["sh", "-c", script, "{prompt}", "{transport}", sys.executable, ACP_CLIENT]
    assert find_kind(first_draft(words, "")).draft["transport"] == ["print", "acp"]


def test_a_host_that_fails_the_turn_gets_a_file_with_its_paths_anchored(folder):
    folder.write("my.toml", "")
    folder.write("chat/subcommand.py", "")
    words = ["sh", "-c", 'cursor-agent -pf "$0"; exit 1', "{prompt}", "chat", "--config=my.toml"]
    done = folder.command("init", "--", *words)
    assert (done.returncode, "It failed a plain turn" in done.stdout) == (1, True)
    assert written(folder)["command"][-2:] == ["chat", "--config={here}/my.toml"]


def test_a_host_that_keeps_the_cli_is_told_of_teardown(folder):
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}})
    kept = f"(echo '{hello}'; tail -f /dev/null) | cursor-agent acp"
    script = f'({kept} &) | read -r answer; cursor-agent -pf "$0"'
    draft = {"name": "a", "transport": ["print"], "command": ["sh", "-c", script, "{prompt}"]}
    assert "as teardown" in host_file(play(draft, deadline=4), {}, folder.path)


@pytest.mark.parametrize(
    "script",
    [
        'test $# = 0 && exec cursor-agent -pf "$(cat)"',
        'test "$1" = --task && exec cursor-agent -pf "$2"; echo "usage: --task TEXT"; exit 2',
    ],
    ids=["stdin", "option"],
)
def test_a_prompt_that_goes_elsewhere_with_the_file_in_another_folder(folder, script):
    folder.write("my bin/no: #1", f"#!/bin/sh\n{script}\n").chmod(0o755)
    env = {"ODD": "yes\n\u2028🦊", "DB_PORT": "5432"}
    settings = [f"{name}={value}" for name, value in env.items()]
    assert folder.command("init", "a/b", "--", *settings, "my bin/no: #1").returncode == 0
    assert written(folder, "a/b/host.yaml")["env"] == env
    assert folder.command("run", "--host=a/b/host.yaml", "--only=turn/fresh").returncode == 0


@pytest.mark.parametrize(
    ("words", "need"),
    [
        (
            [sys.executable, "-Sc", "from os import nothing"],
            'import nothing"]\n  likely cause: it lacks',
        ),
        (["cursor-agent", "-p"], "does not pass --trust"),
        (["sh", "-c", "echo 'set BOT_TOKEN' >&2; exit 1"], "set BOT_TOKEN"),
        ([sys.executable, HOSTS / "mcp_server.py", "delete_file"], "its tools are: delete_file"),
    ],
)
def test_it_says_what_it_still_needs_and_writes_nothing(folder, words, need):
    done = folder.command("init", "--", *words)
    assert (done.returncode, list(folder.path.iterdir())) == (1, [])
    assert need in done.stdout


@pytest.mark.parametrize(
    ("given", "placed"),
    [
        (["--port", "8080", "-v"], ["--port", "{port}", "-v"]),
        (["--http-port=8080"], ["--http-port={port}"]),
        (["--listen", "127.0.0.1:8080"], ["--listen", "127.0.0.1:{port}"]),
        (["--export", "8080"], ["--export", "8080"]),
    ],
)
def test_a_port_that_the_user_gave_becomes_a_free_one(given, placed):
    assert with_given_port({"command": ["a", *given], "env": {}})["command"] == ["a", *placed]


def test_wrong_use(folder):
    folder.write("not-a-program", "text").chmod(0o755)
    folder.write("bin/cursor-agent", '#!/bin/sh\ntouch "$0.ran"').chmod(0o755)
    for argv, error in [
        (["--", "bin/cursor-agent", "-p"], "would reach your own CLI"),
        (["--", "CLI=bin/cursor-agent", "true"], "would reach your own CLI"),
        (["--", "python3", "bot.py"], "there is no bot.py in this folder"),
        (["--", "no-such-program"], "'no-such-program' is not an executable program"),
        (["--"], "put the command"),
        (["--", "A=b"], "after its variables"),
        (["--setup=a '", "--", "true"], "cannot be split into words"),
        (["--setup=sh -c 'echo no db >&2; exit 3'", "--", "true"], "the setup exited 3: no db"),
        (["--", "./not-a-program"], "cannot start"),
        (["--language=node", "--", "true"], "leave out either"),
    ]:
        done = folder.command("init", *argv)
        assert done.returncode == 2 and error in done.stderr
    assert not (folder.path / "bin/cursor-agent.ran").exists()
    folder.write("host.yaml", "mine")
    assert folder.command("init", "--", "cursor-agent", "-pf").returncode == 2
    assert (folder.path / "host.yaml").read_text() == "mine"


def test_each_feature_has_a_proof_but_the_one_that_could_call_cursor():
    assert FEATURES.keys() - PROOFS.keys() == {"plan_usage"}
