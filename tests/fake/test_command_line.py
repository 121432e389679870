import json
import re
import uuid

import pexpect
import pytest

from fake_cursor_agent.profiles import versions


@pytest.mark.parametrize(
    ("argv", "prompt"),
    [
        (["-p", "--trust", "two", "words"], "two words"),
        (["first", "-p", "--trust", "--model=auto"], "first"),
        (["-pf", "grouped"], "grouped"),
        (["-p", "--trust", "--", "--continue", "-x"], "--continue -x"),
        (["-p", "--trust", "-"], "-"),
        (["-p", "--trust", "chat", "hello"], "chat hello"),
        (["agent", "--trust", "hello"], "hello"),
        (["--trust"], "from stdin"),
    ],
)
def test_where_the_prompt_comes_from(cli, argv, prompt):
    assert cli.run(*argv, stdin="from stdin\n").returncode == 0
    assert cli.fake.turns()[0]["prompt"] == prompt


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["-p", "--mcp-config", "x"], "error: unknown option '--mcp-config'"),
        (["-p", "--force=yes"], "error: unknown option '--force=yes'"),
        (["-px"], "error: unknown option '-x'"),
        (["--mod", "auto"], "error: unknown option '--mod'"),
        (["models", "--format", "json"], "error: unknown option '--format'"),
        (["-p", "--model"], "error: option '--model <model>' argument missing"),
        (["--mode", "agent"], "Allowed choices are plan, ask"),
        (["-pf", "--output-format", "xml"], "Invalid --output-format. Allowed values: text, json,"),
        (["-pf", " "], "Error: No prompt provided for print mode"),
        (["-pf", "--model", "nope"], "Cannot use this model: nope. Available models: auto, "),
        (["-pf", "--model", "composer-2.5[effort=high]"], "Cannot use this model"),
        (["-pf", "--resume", "abc", "hi"], 'chat "abc": Persistent-session chat ID must be a UUID'),
        (["-pf", "--workspace", "nowhere", "hi"], "does not exist"),
        (["ls"], "Raw mode is not supported"),
    ],
)
def test_refusals_go_to_stderr_with_status_1(cli, argv, message):
    done = cli.run(*argv)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def test_what_is_not_simulated_says_so(cli):
    done = cli.run("update")
    assert done.returncode == 2
    assert done.stderr == "fake-cursor-agent: the 'update' command is not simulated\n"


def test_help_and_version_win_over_an_unknown_flag(cli):
    assert cli.run("--nope", "-v").stdout == f"{versions()[-1]}\n"
    assert cli.run("--nope", "-h").stdout.startswith("Usage: agent [options]")
    assert "--format <format>" in cli.run("help", "whoami").stdout
    assert "acp" not in cli.run("--help").stdout


def test_create_chat_prints_an_id_and_stores_nothing(cli):
    chat = cli.run("create-chat", f"--workspace={cli.workspace}").stdout.strip()
    assert uuid.UUID(chat).version == 4
    assert not list(cli.home.iterdir())


def test_logout_and_login(cli):
    assert "Logout successful" in cli.run("logout").stdout
    status = cli.run("status", env={"CURSOR_API_KEY": "k"})
    assert (status.returncode, status.stdout) == (0, "Not logged in\n")
    assert json.loads(cli.run("whoami", "--format=json").stdout)["status"] == "unauthenticated"
    assert "User Email          Not logged in" in cli.run("about").stdout
    assert "Please run 'cursor-agent login' first" in cli.run("-pf", "hi").stderr
    assert cli.run("--list-models").returncode == 1
    assert "loginDeepControl" in cli.run("login").stdout
    assert cli.run("status").stdout == "✓ Logged in as user@example.com\n"


@pytest.mark.parametrize(
    ("argv", "key", "source"),
    [([], "", "login"), ([], "k", "env"), (["--api-key", "k"], "k", "flag")],
)
def test_which_credential_is_used(cli, argv, key, source):
    assert cli.events(*argv, env={"CURSOR_API_KEY": key})[0]["apiKeySource"] == source


def test_a_stored_login_does_not_rescue_a_bad_key(cli):
    cli.fake.script({"api_key": "invalid"})
    done = cli.run("-pf", "hi", env={"CURSOR_API_KEY": "k"})
    assert done.returncode == 1
    assert done.stderr.startswith("\x1b[33m⚠ Warning: The provided API key is invalid.\x1b[0m\n")
    assert "loaded from the CURSOR_API_KEY" in done.stderr


def test_only_trust_is_remembered(cli):
    codes = [cli.run("-p", *flag, "hi").returncode for flag in ([], ["-f"], [], ["--trust"], [])]
    assert codes == [1, 0, 1, 0, 0]


def test_the_model_becomes_the_saved_default(cli):
    cli.reply("--model", "gpt-5.2")
    assert cli.events()[0]["model"] == "GPT-5.2"
    assert "gpt-5.2 - GPT-5.2 (current)\n" in cli.run("models").stdout
    assert cli.events(env={"CURSOR_CONFIG_DIR": str(cli.home / "other")})[0]["model"] == "Auto"


def test_corrupt_settings_are_moved_aside(cli):
    path = cli.write("~/.cursor/cli-config.json", "{oops")
    cli.reply()
    assert path.with_suffix(".json.bad").read_text() == "{oops"
    assert json.loads(path.read_text())["permissions"]["allow"] == ["Shell(ls)"]


@pytest.mark.parametrize("version", versions())
def test_every_profile_runs(cli, version):
    cli.fake.use_version(version)
    assert re.fullmatch(r"2026\.\d\d\.\d\d-[0-9a-f]{7}\n", cli.run("--version").stdout)
    assert "auto - Auto" in cli.run("models").stdout
    assert cli.reply() == "Hello from the fake Cursor CLI."


def test_older_builds_differ(cli):
    cli.fake.script({"account": "logged-out"})
    cli.fake.use_version("2026.03")
    models = cli.run("models")
    assert models.returncode == 0
    assert models.stdout.startswith("\x1b[2K\x1b[GLoading models…")
    assert models.stdout.endswith("No models available for this account.\n")
    assert "unknown option '--format'" in cli.run("status", "--format", "json").stderr
    assert "unknown option" not in cli.run("--yolo").stderr
    cli.fake.use_version("2026.01")
    assert "unknown option '--yolo'" in cli.run("--yolo").stderr


@pytest.mark.parametrize(
    ("version", "argv", "code", "output"),
    [
        (None, ["-p", "--trust", "hi"], 0, "Hello from the fake"),
        (None, ["--trust", "hi"], 2, "interactive interface is not simulated"),
        ("2026.05", ["--trust", "hi"], 1, "--trust can only be used with --print"),
    ],
)
def test_under_a_terminal(cli, version, argv, code, output):
    cli.fake.use_version(version)
    child = pexpect.spawn(str(cli.fake.path), argv, cwd=cli.workspace, env=cli.env)
    child.expect_exact(output)
    child.expect(pexpect.EOF)
    assert child.wait() == code
