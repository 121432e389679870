import json
import shutil
import sys
from pathlib import Path

import pytest

from cursor_conformance.inputs.hosts import REFERENCE_HOST
from defects.hosts import HOSTS
from fake_cursor_agent.profiles import load_profile

HOST = ["cursor-agent", "-p", "--trust", "--model", "composer-2.5", "--", "{prompt}"]


def host(user, command):
    (user.folder / "host.yaml").write_text(json.dumps({"name": "mine", "command": command}))
    return ["--host", "host.yaml", "--only", "turn/fresh"]


def breaking(done):
    changes = done.report["changes"]
    return {c["subject"]: c["touches_host"] for c in changes if c["level"] == "breaking"}


def test_only_what_the_host_uses_fails(user, baseline):
    streaming = load_profile()["options"]["--output-format"] | {"default": "stream-json"}
    profile = user.profile(
        "profile", {"usage": False}, options={"--yolo": None, "--output-format": streaming}
    )
    fake = user.fake("cli", profile, models=["auto", "gpt-5.2"])
    done = user.compare("gate", "--baseline", baseline, "--cli", fake.path, *host(user, HOST))
    assert done.returncode == 1 and "Which fields a host reads cannot be seen" in done.stdout
    touched = breaking(done)
    assert {name for name in touched if touched[name]} == {
        "flag --output-format: default",
        "default of flag --output-format: the output",
        "model composer-2.5",
        "the host over print: does a turn",
    }
    assert {"flag --yolo", "model kimi-k3-low", "result: result/success: usage"} <= touched.keys()


def test_the_reference_backend_is_touched_in_both_streams(user, baseline):
    profile = user.profile("profile", {"usage": False, "acp-load": "fails"}, commands={"ls": None})
    argv = ["--cli", user.fake("cli", profile).path, "--host", REFERENCE_HOST]
    done = user.compare("gate", "--baseline", baseline, *argv, "--only", "session/new-process")
    assert breaking(done) == {
        "result: result/success: usage": True,
        "acp session/load: succeeds": True,
        "ACP: can be observed": True,
        "result: counts tokens": True,
        "command ls": False,
    }


def test_an_upgrade_passes_and_is_accepted_only_on_request(user):
    pinned = user.record(user.fake("old").path, "pinned", "--no-login") / "profile.yaml"
    before = pinned.read_text()
    argv = ["--baseline", "pinned", "--no-login", "--out", "new", *host(user, HOST)]
    done = user.compare("gate", "--cli", user.fake("cli", lacks_flags=["--yolo"]).path, *argv)
    assert (done.returncode, breaking(done)) == (0, {"flag --yolo": False})
    assert pinned.read_text() == before
    assert user.run("accept", "new", "--baseline", "pinned").returncode == 0
    assert pinned.read_text() == (user.folder / "new/profile.yaml").read_text() != before


def test_a_host_that_cannot_be_watched_is_trouble(user, baseline):
    argv = ["--cli", user.fake("cli", lacks_flags=["--yolo"]).path, "--no-login"]
    done = user.run("gate", "--baseline", baseline, *argv, *host(user, ["echo", "{prompt}"]))
    assert done.returncode == 2 and "the host fails on the baseline" in done.stderr


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["--out", "pinned"], "only `accept` changes"),
        (["--host", "missing.yaml"], "No such file"),
        (["--host", REFERENCE_HOST, "--only", "no/such"], "no scenario matches no/such"),
        (["--json", "pinned/profile.yaml"], "only `accept` changes"),
        (["--waivers", "missing.yaml"], "No such file"),
        (["--markdown", "cli/agent/changes.md"], "cannot be written"),
    ],
)
def test_mistakes_are_found_before_the_cli_is_run(user, baseline, argv, cause):
    shutil.copytree(baseline, user.folder / "pinned")
    fake = user.fake("cli")
    done = user.run("gate", "--baseline", "pinned", "--cli", fake.path, *argv)
    assert (done.returncode, fake.calls()) == (2, []) and cause in done.stderr


def test_out_does_not_replace_a_fuller_recording(user, baseline):
    kept = shutil.copytree(baseline, user.folder / "kept") / "profile.yaml"
    argv = ["--cli", user.fake("cli").path, "--no-login", "--out", "kept"]
    done = user.run("gate", "--baseline", baseline, *argv)
    assert done.returncode == 2 and "without a login" in done.stderr
    assert kept.read_text() == (baseline / "profile.yaml").read_text()


def test_a_host_that_dies_on_the_new_cli_fails_an_additive_change(user, baseline):
    program = """
import json, subprocess, sys
argv = ["cursor-agent", "-p", "--trust", "--output-format", "stream-json", sys.argv[1]]
events = [json.loads(line) for line in subprocess.check_output(argv).splitlines()]
print([event["session_id"] for event in events] and events[-1]["result"])
"""
    fake = user.fake("cli", first_steps=[{"raw": '{"type": "forecast"}'}]).path
    plain = user.fake("plain").path
    body = f'case "$*" in *stream-json*) exec {fake} "$@";; esac\nexec {plain} "$@"'
    argv = ["--cli", user.wrapper("changed", body)]
    argv += host(user, [sys.executable, "-c", program, "{prompt}"])
    done = user.compare("gate", "--baseline", baseline, *argv)
    assert (done.returncode, breaking(done)) == (1, {"the host over print: does a turn": True})
    assert "KeyError" in done.stdout and done.levels["stream-json: forecast"] == "additive"


@pytest.mark.parametrize(
    ("transport", "change", "cause"),
    [
        # The recording finds no `acp` command, so it takes no turn there.
        ("acp", '*"acp --help") set -- --help;; *acp) HOME=$HOME/other;;', "did not see"),
        ("print", '*"about to do"*) HOME=$HOME/other;;', "a turn without its hooks"),
    ],
    ids=["unproven", "lost"],
)
def test_the_hosts_turn_is_guarded_as_in_a_live_run(user, baseline, transport, change, cause):
    fake = user.fake("cli")
    cli = user.wrapper("hookless", f'case "$*" in {change} esac\nexec {fake.path} "$@"')
    argv = ["--baseline", baseline, "--cli", cli, *host(user, HOST)]
    if transport == "acp":
        HOSTS["acp"].build(user.folder, name="mine", features=[])
    done = user.compare("gate", *argv)
    assert breaking(done)[f"the host over {transport}: does a turn"] and cause in done.stdout
    over_acp = [turn["prompt"] for turn in fake.turns() if turn["format"] == "acp"]
    assert not any("about to do" in prompt for prompt in over_acp)


def test_a_cli_whose_turns_crash_has_a_summary_and_is_not_kept(user, baseline):
    fake = user.fake("cli", turns=[{"when": "", "steps": [{"stderr": "panic"}, {"exit": 3}]}])
    argv = ["--cli", fake.path, "--out", "new", "--markdown", "changes.md"]
    done = user.compare("gate", "--baseline", baseline, *argv)
    assert done.returncode == 1 and "panic" in (user.folder / "changes.md").read_text()
    assert done.levels.keys() == {"print mode: can be observed", "ACP: can be observed"}
    assert not (user.folder / "new").exists()


def test_a_released_baseline_still_holds_a_cli_to_the_checks(user):
    released = Path(__file__).parents[1] / "released/recording"
    banner = 'case "$*" in *stream-json*) echo Welcome;; esac'
    cli = user.wrapper("changed", f'{banner}\nexec {user.fake("cli").path} "$@"')
    done = user.compare("gate", "--baseline", released, "--cli", cli)
    assert [*breaking(done)] == ["stream-json: stdout has only JSON lines"]
    assert done.returncode == 1 and "record it again" in done.stdout


def waivers(user, *changes):
    entries = [{"change": change, "reason": "We have moved on."} for change in changes]
    (user.folder / "waivers.yaml").write_text(json.dumps({"waivers": entries}))
    return ["--waivers", "waivers.yaml"]


def test_a_waiver_lets_one_change_pass_until_it_is_stale(user, baseline):
    argv = ["gate", "--baseline", baseline, "--no-login"]
    argv += ["--cli", user.fake("cli", lacks_flags=["--yolo"]).path]
    # The last two are about what a run without a login does not look at.
    unseen = ["model gpt-5.2", "flag --resume: remembers the chat"]
    done = user.compare(*argv, *waivers(user, "Flag --yolo", *unseen))
    assert done.returncode == 0 and "is gone (We have moved on.)" in done.stdout
    assert done.levels == {"flag --yolo": "waived", "what needs a login": "not-observed"}

    done = user.compare(*argv, *waivers(user, "flag --force"))
    assert done.returncode == 1 and "waivers.yaml:1" in done.stdout
    assert [*breaking(done)] == ["flag --yolo", "stale waiver of flag --force"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("waivers: [{change: flag --yolo}]", "reason"),
        ("waivers: [{change: flag --yolo, reason: ' '}]", "a reason"),
        ("waivers: [{change: a, reason: b}, {change: A, reason: c}]", "listed twice"),
    ],
)
def test_a_waiver_needs_one_reason(user, baseline, text, cause):
    (user.folder / "waivers.yaml").write_text(text)
    done = user.run("gate", "--baseline", baseline, "--waivers", "waivers.yaml")
    assert done.returncode == 2 and cause in done.stderr
