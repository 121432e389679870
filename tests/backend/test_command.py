import json
import os
import pty
import signal
import subprocess
import sys

import psutil
import pytest

from cursor_conformance.run import probe_server


def finish(process, stdin=b""):
    stdout, stderr = process.communicate(stdin)
    assert b"Traceback" not in stderr
    return process.returncode, (stdout or b"").decode(), stderr.decode()


def test_the_reply_streams(fake, script, backend):
    script([{"say": "One"}, "hold", {"shell": "make"}, {"say": "Two"}])
    process = backend("hi", bufsize=0, stdin=subprocess.DEVNULL)
    assert process.stdout.read(3) == b"One"
    fake.release()
    status, stdout, stderr = finish(process)
    assert (status, stdout) == (0, "\n\nTwo\n")
    assert "a shell call was refused" in stderr


def test_json_options_and_resume(fake, script, backend, write, tmp_path):
    script([{"recall": r"rule-\w+"}], [{"recall": r"word-\w+"}])
    system_prompt = write(tmp_path / "system.txt", "rule-one")
    options = ["--json", "--transport", "print", "--alias", "mine=gpt-5.5-high", "--model", "mine"]
    options += ["--thinking", "low", "--system-prompt-file", system_prompt, "--full-access"]
    status, stdout, _ = finish(backend(*options), b"Keep word-one")
    first = json.loads(stdout)
    assert " ".join(first) == "ok text final plan data session model usage tools error"
    assert (status, first["text"], first["model"]) == (0, "rule-one", "gpt-5.5-low")
    again = backend("Which?", "--resume", first["session"], "--read-only", "--force", "always")
    assert finish(again) == (0, "word-one\n", "")
    assert [turn["force"] for turn in fake.turns()] == [True, False]


def test_a_failed_turn(fake, backend, monkeypatch):
    fake.script({"account": "logged-out"})
    monkeypatch.setenv("CURSOR_API_KEY", "my-own-secret")
    status, stdout, stderr = finish(backend("hi"))
    assert (status, stdout) == (1, "")
    assert "error (not_logged_in)" in stderr
    status, stdout, _ = finish(backend("hi", "--json"))
    assert (status, json.loads(stdout)["error"]["kind"]) == (1, "not_logged_in")
    assert finish(backend("hi", "--keep-env", "CURSOR_API_KEY"))[0] == 0


@pytest.mark.parametrize(
    ("arguments", "stdin", "named"),
    [
        ([], b"", "empty"),
        ([], b"caf\xe9", "Unicode"),
        (["hi", "--workspace", "missing"], b"", "missing"),
        (["hi", "--system-prompt-file", "missing"], b"", "missing"),
        (["hi", "--alias", "half"], b"", "NAME=MODEL"),
        (["hi", "--extra-arg=--yolo"], b"", "--yolo"),
        (["hi", "--config", "missing"], b"", "missing"),
        (["hi", "--mcp-config", "missing"], b"", "missing"),
        (["hi", "--account", "nobody"], b"", "nobody"),
        (["hi", "--account", ""], b"", "no account"),
    ],
)
def test_wrong_use(fake, backend, arguments, stdin, named):
    status, _, stderr = finish(backend(*arguments), stdin)
    assert (status, fake.calls()) == (2, [])
    assert named in stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_cli_and_restores_the_workspace(fake, script, backend, workspace, number):
    script(["child", "hang"])
    process = backend("hi", "--json", stdin=subprocess.DEVNULL)
    fake.wait_for("hang")
    process.send_signal(number)
    status, stdout, _ = finish(process)
    assert (status, json.loads(stdout)["error"]["kind"]) == (1, "cancelled")
    assert (fake.processes(), list(workspace.iterdir())) == ([], [])


def test_a_reader_who_leaves_ends_the_turn(fake, script, backend, workspace):
    script([{"say": "unread"}, "hang"])
    read_end, write_end = os.pipe()
    os.close(read_end)
    process = backend("hi", stdout=write_end)
    os.close(write_end)
    assert finish(process) == (1, "", "")
    assert (fake.processes(), list(workspace.iterdir())) == ([], [])


def test_control_codes_reach_a_pipe_but_not_a_terminal(fake, backend):
    text = "a\x1b[2J\x1b]0;title\x07\x9b\r\x08b"
    fake.script({"turns": [{"when": "hi", "steps": [{"say": text}]}]})
    assert finish(backend("hi"))[1] == text + "\n"
    screen, terminal = pty.openpty()
    with open(screen, "rb") as shown, open(terminal, "wb") as stdout:
        assert finish(backend("hi", stdout=stdout))[0] == 0
        assert shown.readline() == b"ab\r\n"


@pytest.mark.parametrize("transport", ["print", "acp"])
def test_a_plan_is_shown(fake, script, backend, transport):
    script([{"plan": {"name": "Tidy", "text": "1. Sweep"}}, {"say": "Done"}])
    status, stdout, stderr = finish(backend("hi", "--transport", transport, "--mode", "plan"))
    assert (status, stdout, fake.turns()[0]["mode"]) == (0, "1. Sweep\n\nDone\n", "plan")
    assert stderr == ""
    assert not fake.processes()


def test_flags_that_are_not_given_leave_the_file_in_force(fake, backend, home, write):
    config = {"force": "always", "modelAliases": {"mine": "gpt-5.5-low"}}
    write(home / ".config/cursor-backend/config.json", config)
    other = write(home / "other.json", {"modelAliases": {"mine": "gpt-5.2"}})
    for flags in ([], ["--force", "auto"], ["--config", other]):
        assert finish(backend("hi", "--model", "mine", *flags))[0] == 0
    ran = [(turn["force"], turn["model"]) for turn in fake.turns()]
    assert ran == [(True, "gpt-5.5-low"), (False, "gpt-5.5-low"), (False, "gpt-5.2")]


def test_an_account_runs(fake, backend, home, write, monkeypatch):
    fake.script({"keys": {"work": "the-work-key"}})
    monkeypatch.setenv("WORK_KEY", "the-work-key")
    config = write(home / "config.json", {"accounts": {"work": {"apiKeyEnv": "WORK_KEY"}}})
    assert finish(backend("hi", "--config", config, "--account", "work"))[0] == 0
    assert fake.turns()[0]["account"] == "work"


def test_claudes_mcp_flags_bring_a_server(script, backend, home, write):
    script([{"mcp": {"server": "mine", "tool": "reveal"}}, {"recall": r"word-\w+"}])
    server = {"command": sys.executable, "args": ["-IS", probe_server.__file__, "word-served"]}
    config = write(home / "mcp.json", {"mcpServers": {"mine": server}})
    process = backend("hi", "--strict-mcp-config", "--mcp-config", config)
    assert finish(process) == (0, "word-served\n", "")


def test_the_model_is_told_where_it_runs(script, backend):
    told = ["The host delivers your reply", "The host chooses the model", "are not the host's"]
    script([{"recall": words} for words in told])
    assert finish(backend("hi"))[1] == "".join(told) + "\n"


def test_neither_the_cli_nor_its_folder_outlives_kill_9(
    fake, script, backend, tmp_path, transport, home, write
):
    names = ("notes.txt", "chats/old/store.db", "acp-sessions/old/store.db")
    users = [write(home / ".cursor" / name, "mine") for name in names]
    script(["ignore_sigterm", "child", "hang"])
    process = backend("hi", "--transport", transport, stdin=subprocess.DEVNULL)
    fake.wait_for("hang")
    started = psutil.Process(process.pid).children(recursive=True)
    assert list(tmp_path.glob("cursor-backend-*"))
    process.kill()
    assert len(started) == 3  # The CLI, its child and the watchdog.
    wait_until_gone(started)
    assert not list(tmp_path.glob("cursor-backend-*"))
    assert [path.read_text() for path in users] == ["mine"] * 3


@pytest.mark.parametrize("question", ["--version", "models"])
def test_kill_9_during_a_question_to_the_cli(
    backend, program, write, home, tmp_path, monkeypatch, question
):
    """The version is asked for in the user's own config folder, and the models in a copy."""
    users = write(home / ".cursor/chats/old/store.db", "mine")
    monkeypatch.setenv("PATH", os.defpath)  # Without the fake.
    os.mkfifo(asked := tmp_path / "asked")
    body = f'[ "$1" = {question} ] && echo > "{asked}" && exec sleep 600; echo 2026.01.01-abcdef0'
    program(home / ".local/bin/agent", body)
    process = backend("hi", stdin=subprocess.DEVNULL)
    subprocess.check_output(["cat", asked], timeout=120)
    started = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    wait_until_gone(started)
    assert (list(tmp_path.glob("cursor-backend-*")), users.read_text()) == ([], "mine")


FORKING_HOST = """
import os, sys
from reference_backend import TextDelta, blocking
with blocking.Session().stream("hi") as turn:
    for event in turn:
        if isinstance(event, TextDelta) and not os.fork():
            print("forked", flush=True)
            os.read(0, 1)
            os._exit(0)
"""


def test_nor_does_it_when_the_host_has_forked(fake, script, spawn):
    script([{"say": "a"}, "hang"])
    process = spawn(sys.executable, "-c", FORKING_HOST)
    assert process.stdout.readline() == b"forked\n"
    [cli] = fake.processes()
    process.kill()
    wait_until_gone([cli])
    process.stdin.close()


def wait_until_gone(started):
    for _ in range(300):
        if not any(map(is_alive, started)):
            return
        psutil.wait_procs(started, timeout=0.1)
    pytest.fail("a process is still running")


def is_alive(process):
    """Where nothing reaps orphans, as in a container, they stay as zombies."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_files_as_windows_saves_them(fake, script, backend, write, tmp_path):
    script([{"recall": r"\S*Be brief\.\s+Be clear\."}])
    rules = write(tmp_path / "rules.txt", "\ufeffBe brief.\r\nBe clear.")
    said = finish(backend("--system-prompt-file", rules), "\ufeffone\r\ntwo".encode())[1]
    assert said == "Be brief.\nBe clear.\n"
    assert fake.turns()[0]["prompt"].endswith(">\n\none\r\ntwo")
