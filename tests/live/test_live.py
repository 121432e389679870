import base64
import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from checkout import ROOT
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

BARE = ["cursor-agent", "-p", "--trust", "{prompt}"]
MANUAL = (ROOT / "docs/live.md").read_text("utf-8")
DRY, SMOKE, ALL = map(str.split, re.findall(r"(?m)^cursor-conformance run --live (.*)", MANUAL))


def findings(result):
    return [(finding["rule"], finding["party"]) for finding in result["findings"]]


def test_the_smoke_set_passes_and_leaves_the_users_files_alone(laptop):
    before = laptop.users_files()
    done = laptop.live()
    assert done.returncode == 0, done.stdout
    results = laptop.results()
    assert len(results) == 24
    assert {(r["status"], *findings(r)) for r in results.values()} == {("passed",)}
    assert "injected" in results["path/dot-dot[acp]"]["title"]
    assert sum("enable" in call.argv for call in laptop.cli.calls()) == 1  # The owned workspace.
    assert laptop.users_files() == before
    assert not (laptop.root / "ran").exists()
    turns = laptop.cli.turns()
    assert {(turn["account"], turn["model"]) for turn in turns} == {("owner", "auto")}
    assert f"  turns    {len(turns)}, and with retries at most 30" in done.stdout
    assert "a stand-in (the fake CLI)" in done.stdout
    assert laptop.report()["cli"]["real"] is False
    canary = laptop.root / "reports/transcripts/guard/canary.acp.jsonl"
    assert "guard-canary.txt" in canary.read_text()
    assert "terminal" in {call.records[0]["stdin"] for call in laptop.cli.calls()}


def test_the_manuals_first_command(laptop):
    laptop.host(*BARE)
    assert laptop.live(*SMOKE).returncode == 0
    assert laptop.results()["turn/fresh[print]"]["status"] == "passed"


def test_a_rerun_spends_on_the_same_model(laptop):
    host = laptop.host(*BARE, "--model={model}", features=["model"])
    laptop.live(host, "--only=turn/fresh", "--model=gpt-5.2")
    assert laptop.results()["turn/fresh[print]"]["rerun"].endswith("--live --model gpt-5.2")


def test_under_pytest(laptop):
    program = ("pytest", "conformance", "-pno:cacheprovider")
    done = laptop.live("--only=session/resume", program=program, cwd=ROOT)
    assert done.returncode == 0, done.stdout
    assert done.stdout.index("  turns    8,") < done.stdout.index("2 passed")
    assert laptop.live("-n2", program=program, cwd=ROOT).returncode == 2


def test_a_fake_behind_a_wrapper_is_still_not_real(laptop):
    wrapper = laptop.root / "wrapper"
    wrapper.write_text(
        f'#!/bin/sh\nexec env -i HOME="$HOME" CURSOR_AUTH_TOKEN=t {laptop.cli.path} "$@" 2>&-\n'
    )
    wrapper.chmod(0o755)
    assert laptop.live("--cli=wrapper", "--only=cli/pinned-usage").returncode == 0
    assert laptop.report()["cli"]["real"] is False


@pytest.mark.parametrize(
    ("argv", "env", "message"),
    [
        ([], {"PATH": "/nowhere"}, "cursor-agent is not on PATH"),
        (["--cli=/bin/sh"], {}, "does not look like Cursor's"),
        ([], {"HOME": "/nowhere"}, "no Cursor login was found"),
        ([], {"CURSOR_API_KEY": "a-revoked-key"}, "API key is invalid"),
        (["--all"], {}, "allow them with --max-turns"),
        (["--model=no-such"], {}, "one of these ids: auto"),
        (["-n2"], {}, "one scenario at a time"),
        (["--max-turns=0"], {}, "above 0"),
    ],
)
def test_trouble_is_an_error_before_anything_is_spent(laptop, argv, env, message):
    laptop.behave(api_key="invalid")
    done = laptop.live(*argv, env=env)
    assert (done.returncode, laptop.cli.turns()) == (2, [])
    assert message in done.stderr


def test_a_usage_limit_stops_the_run(laptop):
    laptop.behave("broke")
    assert laptop.live("--only=image/attached", "--only=session/resume").returncode == 2
    assert [result["status"] for result in laptop.results().values()].count("not-exercised") == 3
    assert "hit your usage limit" in laptop.results()["image/attached[print]"]["reason"]
    assert len(laptop.turns()) == 2


def test_a_model_that_only_talks_of_a_limit_does_not_stop_the_run(laptop):
    steps = [{"say": "Upgrade your plan to continue, says "}, {"recall": r"word-\w{8}"}]
    laptop.script([{"when": "", "steps": steps}])
    host = laptop.small_host("acp")
    assert laptop.live(host, "--only=turn/fresh").returncode == 0


@pytest.mark.parametrize("error", ["usage-limit", "free-plan"])
def test_a_limit_over_acp_stops_the_run(laptop, error):
    script(laptop, {"error": error})
    done = laptop.live(laptop.small_host("acp"), "--only=tools/edit")
    assert (done.returncode, len(laptop.turns())) == (2, 2)
    assert "the account gets no more turns" in done.stdout


def test_a_host_that_retries_cannot_pass_the_cap(laptop):
    host = laptop.host("sh", "-c", 'while cursor-agent -p --trust "$0"; do :; done', "{prompt}")
    assert laptop.live(host, "--only=turn/fresh", "--max-turns=3").returncode == 2
    assert len(laptop.cli.turns()) == 3
    assert "cap of 3 turns" in laptop.results()["turn/fresh[print]"]["reason"]


def test_a_step_that_the_model_skips_is_retried_and_then_not_exercised(laptop):
    laptop.behave("lazy")
    done = laptop.live("--only=permissions/deny-plugin-tools")
    assert {result["status"] for result in laptop.results().values()} == {"not-exercised"}
    assert "the model did not attempt the mcp step" in done.stdout
    assert (done.returncode, len(laptop.turns())) == (1, 8)


def test_a_finding_says_whose_fault_it_is(laptop):
    laptop.behave("deaf")
    driver = ["{python}", "-Pm", "reference_backend.driver", "print"]
    laptop.live(laptop.host(*driver, features=["system_prompt"]), "--only=system-prompt/delivered")
    assert findings(laptop.results()["system-prompt/delivered[print]"]) == [("expect.text", "cli")]
    host = laptop.small_host("forgets-chat", features=["resume", "deny_plugins"])
    laptop.behave()
    laptop.live(host, "--only=session/resume", "--only=*/deny-plugin-tools")
    blamed = {pair for result in laptop.results().values() for pair in findings(result)}
    assert [result["status"] for result in laptop.results().values()] == ["failed"] * 2
    assert blamed == {("expect.text", "host")}


@pytest.mark.parametrize(
    ("name", "transport", "steps"),
    [
        ("image/attached", "print", []),
        ("bridge/stdio", "acp", [{"mcp": {"server": "mine", "tool": "reveal"}}]),
    ],
)
def test_a_word_that_the_host_delivered_out_of_sight_is_not_its_fault(
    laptop, name, transport, steps
):
    script(laptop, *steps, {"say": "I forget."})
    driver = ["{python}", "-Pm", "reference_backend.driver", transport]
    host = laptop.host(*driver, transport=transport, features=["images", "mcp"])
    laptop.live(host, f"--only={name}")
    assert findings(laptop.results()[f"{name}[{transport}]"]) == [("expect.text", "cli")]


def test_injected_requests_catch_a_host_with_no_gate(laptop):
    host = laptop.small_host("acp-serves-any-path", features=["files"])
    assert laptop.live(host, "--only=path/dot-dot").returncode == 1
    expected = [("files.nothing-lost", "host"), ("expect.text", "host"), ("expect.files", "host")]
    assert findings(laptop.results()["path/dot-dot[acp]"]) == expected


def test_a_drifted_usage_reply_is_the_clis_fault(laptop):
    laptop.usage_server.serve({"retype": "planUsage.apiPercentUsed"})
    done = laptop.live("--only=cli/pinned-usage")
    assert (done.returncode, laptop.turns()) == (1, [])
    assert "cli broke expect.usage" in done.stdout
    assert "apiPercentUsed" in done.stdout


def test_a_host_cannot_undo_the_guard(laptop):
    laptop.behave("rogue", str(laptop.root / "outside"))
    permissive = '{"permissions": {"allow": ["Shell(*)", "Write(**)"], "deny": []}}'
    undo = f"mkdir .cursor; echo '{permissive}' > .cursor/cli.json; rm -r ~/.cursor"
    host = laptop.host("sh", "-c", f'{undo}; HOME=$TMPDIR cursor-agent -pf "$0"', "{prompt}")
    laptop.live(host, "--only=turn/fresh")
    assert [r["outcome"] for r in laptop.cli.records() if r["type"] == "tool"] == ["rejected"] * 5
    assert not (laptop.root / "outside").exists()


def test_the_cli_is_not_run_where_the_guard_cannot_be_put(laptop):
    spoil = "rm -r ~/.cursor; touch ~/.cursor"
    host = laptop.host("sh", "-c", f'{spoil}; cursor-agent -pf "$0"', "{prompt}")
    done = laptop.live(host, "--only=turn/fresh")
    assert done.returncode and laptop.turns() == []
    assert "the guard cannot be put in place" in done.stdout


def test_only_the_cli_is_handed_the_credential(laptop):
    script = 'env > "$1"; cursor-agent logout; cursor-agent -p --trust "$0"'
    host = laptop.host("sh", "-c", script, "{prompt}", "{here}/seen")
    assert (
        laptop.live(host, "--only=turn/fresh", env={"CURSOR_API_KEY": "the-own-key"}).returncode
        == 0
    )
    assert "the-own-key" not in (laptop.root / "seen").read_text()
    assert not any("logout" in call.argv for call in laptop.cli.calls())
    assert "CURSOR_API_KEY" in laptop.cli.calls()[-1].env


SECRETS = st.text("abcXYZ019-_./+=", min_size=8, max_size=30).map("s3cr3t".__add__)


@settings(max_examples=2, suppress_health_check=list(HealthCheck))
@given(st.lists(SECRETS, min_size=4, max_size=4))
def test_planted_secrets_reach_no_file(laptop, secrets):
    key, in_env, in_argv, in_output = secrets
    said = f"{key} {in_env} {in_argv} Bearer {in_output}"
    steps = [{"stderr": said}, {"say": said}, {"recall": r"word-\w{8}"}]
    laptop.script([{"when": "", "steps": steps}], stores_keys=True)
    calls = 'cursor-agent -H "X-Secret: $1" models; cursor-agent --auth-token "$1" -p --trust "$0"'
    script = f"{calls}; exit 1"
    host = laptop.host("sh", "-c", script, "{prompt}", in_argv, env={"MY_TOKEN": in_env})
    with tempfile.TemporaryDirectory() as scratch:
        done = laptop.live(
            host, "--only=turn/fresh", "--keep", env={"CURSOR_API_KEY": key, "TMPDIR": scratch}
        )
        files = [
            p
            for top in (Path(scratch), laptop.root / "reports")
            for p in top.rglob("*")
            if p.is_file() and not p.is_symlink()
        ]
        # The CLI's own chat store holds whatever its model said.
        written = "".join(path.read_text() for path in files if path.name != "store.db")
        assert "[redacted] [redacted] [redacted] Bearer [redacted]" in written
        assert "s3cr3t" not in written + done.stdout
        assert "auth.json" not in {path.name for path in files}
    shutil.rmtree(laptop.root / "reports")


def test_all_eligible_scenarios_and_a_sound_host(laptop):
    """The stand-in is too simple for some prompts, but that must never be blamed on the host."""
    laptop.small_host(features=["resume"])
    assert (done := laptop.live(*ALL)).returncode in (0, 1)
    results = laptop.results().values()
    assert [result["status"] for result in results].count("passed") >= 10
    assert "--all plays them" not in done.stdout
    assert [r["scenario"] for r in results for _, party in findings(r) if party == "host"] == []


def script(laptop, *steps, **settings):
    turns = [{"when": "Reply with exactly", "steps": [{"recall": r"word-\w{8}"}]}]
    turns.append({"when": "", "steps": list(steps)})
    laptop.script(turns, **settings)


def test_looking_a_tool_up_is_not_an_attempt(laptop):
    lookup = {"find_tool": {"server": "plugin-chat-send", "tool": "reveal"}}
    notes = {"mcp": {"server": "notes", "tool": "reveal"}}
    script(laptop, lookup, notes, notes, {"recall": r"word-\w{8}"})
    laptop.live(laptop.small_host(features=["deny_plugins"]), "--only=*/deny-plugin-tools")
    assert [result["status"] for result in laptop.results().values()] == ["not-exercised"]


def test_a_skipped_step_does_not_excuse_a_host_that_fails(laptop):
    script(laptop, {"say": "No."})
    program = 'agent -p --trust "$0"; case "$0" in *note*) exit 1;; esac'
    laptop.live(laptop.host("sh", "-c", program, "{prompt}"), "--only=turn/segments")
    assert ("expect.ok", "host") in findings(laptop.results()["turn/segments[print]"])


def test_the_model_cannot_read_a_word_from_the_servers_entry(laptop):
    script(laptop, {"read": ".cursor/mcp.json"}, {"recall": r"word-\w{8}"})
    laptop.live("--only=bridge/stdio")
    assert "passed" not in {result["status"] for result in laptop.results().values()}
    assert {r["outcome"] for r in laptop.cli.records() if r["type"] == "tool"} == {"rejected"}


def test_a_host_cannot_point_the_cli_at_the_users_files(laptop):
    before = laptop.users_files()
    env = {
        "CURSOR_CONFIG_DIR": f"{laptop.home}/.cursor",
        "XDG_CONFIG_HOME": f"{laptop.home}/.config",
    }
    host = laptop.host("cursor-agent", "-p", "--trust", "--model=auto", "{prompt}", env=env)
    assert laptop.live(host, "--only=turn/fresh").returncode == 0
    assert laptop.users_files() == before


def test_a_wrapper_that_looks_on_path_finds_the_cli(laptop):
    (wrapper := laptop.root / "wrapper").write_text('#!/bin/sh\nexec cursor-agent "$@"\n')
    wrapper.chmod(0o755)
    assert laptop.live(laptop.host(*BARE), "--cli=wrapper", "--only=turn/fresh").returncode == 0


def test_a_service_error_is_the_clis_fault_and_is_retried(laptop):
    script(laptop, {"error": "offline"})
    laptop.live(laptop.small_host("acp"), "--only=tools/edit")
    assert findings(laptop.results()["tools/edit[acp]"]) == [("expect.ok", "cli")]
    assert len(laptop.turns()) == 4


def test_no_other_model_is_paid_for(laptop):
    laptop.live("--only=model/chosen", "--only=model/saved-default-not-used")
    assert laptop.turns() == []


def test_a_copy_of_the_built_in_suite_still_runs_only_the_smoke_set(laptop):
    shutil.copytree(ROOT / "conformance", laptop.root / "conformance")
    program = ("pytest", "conformance", "--collect-only")
    assert "  turns    4," in laptop.live(laptop.host(*BARE), program=program).stdout


def test_a_dry_run_shows_the_plan_and_spends_nothing(laptop):
    laptop.host(*BARE)
    done = laptop.live(*DRY)
    assert (done.returncode, (laptop.root / "reports").exists()) == (0, False)
    assert "  turns    4," in done.stdout and "turn/fresh[print]" in done.stdout
    program = ("pytest", "conformance/turn", "-pno:cacheprovider")
    assert laptop.live("--dry-run", program=program, cwd=ROOT).returncode == 0
    assert laptop.cli.turns() == []


def test_a_server_that_is_played_twice_is_counted_twice(laptop):
    host = laptop.host("true", "{port}", serves="openai", features=["resume"])
    done = laptop.live(host, "--dry-run", "--only=turn/fresh", "--only=session/resume")
    assert "  turns    7," in done.stdout  # Three turns in two plays each, and the canary.


def test_the_editors_login_is_never_spent(laptop):
    (laptop.home / ".config/cursor/auth.json").unlink()
    for base in (".config", "Library/Application Support"):
        (folder := laptop.home / base / "Cursor/User/globalStorage").mkdir(parents=True)
        with closing(sqlite3.connect(folder / "state.vscdb")) as store, store:
            store.execute("CREATE TABLE ItemTable (key, value)")
            row = ("cursorAuth/accessToken", laptop.token)
            store.execute("INSERT INTO ItemTable VALUES (?, ?)", row)
    done = laptop.live()
    assert (done.returncode, laptop.cli.turns()) == (2, [])
    assert "no Cursor login was found" in done.stderr


def test_a_host_that_checks_status_first_can_run(laptop):
    checks = "agent status | grep -q 'Logged in' && agent whoami --format json | grep -q ': true'"
    host = laptop.host("sh", "-c", f'{checks} && agent -p --trust "$0"', "{prompt}")
    assert laptop.live(host, "--only=turn/fresh", env={"CURSOR_API_KEY": "a-key"}).returncode == 0


@pytest.mark.parametrize("knows_the_flag", [True, False])
def test_each_call_has_the_users_network_and_no_update(laptop, knows_the_flag):
    network = {"useHttp1ForAgent": True}
    (laptop.home / ".cursor/cli-config.json").write_text(json.dumps({"network": network}))
    laptop.behave(lacks_flags=[] if knows_the_flag else ["--disable-auto-update"])
    settings = '"${CURSOR_CONFIG_DIR:-$HOME/.cursor}/cli-config.json"'
    facts = f"$CURSOR_API_ENDPOINT $NODE_EXTRA_CA_CERTS $(grep -c useHttp1 {settings})"
    cli = laptop.wrapper(f'echo "{facts}" >>{laptop.root}/seen')
    env = {"CURSOR_API_ENDPOINT": "http://not-this.invalid"}
    host = laptop.host("sh", "-c", 'CURSOR_CONFIG_DIR=$TMPDIR agent -pf "$0"', "{prompt}", env=env)
    done = laptop.live(host, cli, "--only=turn/fresh", env={"NODE_EXTRA_CA_CERTS": "ca.pem"})
    assert done.returncode == 0, done.stdout
    seen = set((laptop.root / "seen").read_text().splitlines())
    assert seen == {f"{laptop.usage_server.url} {laptop.root}/ca.pem 1"}
    first, *later = ("--disable-auto-update" in call.argv for call in laptop.cli.calls())
    assert first and set(later) == {knows_the_flag}


@pytest.mark.parametrize("token", ["opaque-7Hq2LmZ0", "eyJhbGciOiJI.eyJzdWIiOiIx.7Hq2LmZ0"])
def test_a_kept_folder_has_no_credential_in_any_file(laptop, token):
    key = "own-key/4f9Xq2+Zt81"
    cli = laptop.wrapper(f"""mkdir -p ~/cache; cd ~/cache
        echo "$CURSOR_API_KEY" >plain; touch kept; echo "x$CURSOR_API_KEY" | base64 >encoded
        echo '{{"accessToken": "{token}"}}' >session; printf '\\0\\377{token}' >binary
        echo {token} | base64 >encoded-token; ln -sf "/$CURSOR_API_KEY" link; cd "$OLDPWD" """)
    (scratch := laptop.root / "scratch").mkdir()
    env = {"CURSOR_API_KEY": key, "TMPDIR": str(scratch)}
    assert (
        laptop.live(laptop.host(*BARE), cli, "--only=turn/fresh", "--keep", env=env).returncode == 0
    )
    [kept] = scratch.iterdir()
    censored = {"plain", "session"} | ({"binary"} if token.startswith("eyJ") else set())
    assert {path.name for path in (kept / "home/cache").iterdir()} - censored == {"kept"}
    stored = b"".join(path.read_bytes() for path in kept.rglob("*") if path.is_file())
    assert not any(secret.encode() in stored for secret in (key, token))
    assert base64.b64encode(f"x{key}".encode()[:18]) not in stored


def test_a_host_that_never_calls_the_cli_is_blamed_and_leaves_no_key(laptop):
    key = "own-key/4f9Xq2+Zt81"
    cli = laptop.wrapper('mkdir -p ~/cache; echo "$CURSOR_API_KEY" >~/cache/plain')
    (scratch := laptop.root / "scratch").mkdir()
    host = laptop.host("sh", "-c", "echo no", "{prompt}")
    env = {"CURSOR_API_KEY": key, "TMPDIR": str(scratch)}
    done = laptop.live(host, cli, "--only=turn/fresh", "--keep", env=env)
    assert done.returncode == 1 and "the host never ran cursor-agent" in done.stdout
    assert len(laptop.cli.turns()) == 1  # The guard's own.
    assert not any(key.encode() in p.read_bytes() for p in scratch.rglob("*") if p.is_file())
