import json
import os
import pty
import signal
import sys

import pytest


def finish(process, stdin=b""):
    stdout, stderr = process.communicate(stdin)
    assert b"Traceback" not in stderr
    return process.returncode, (stdout or b"").decode(), stderr.decode()


def test_the_reply_streams(fake, script, backend):
    script([{"say": "One"}, "hold", {"shell": "make"}, {"say": "Two"}])
    process = backend("hi", bufsize=0)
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
    assert list(first) == ["ok", "text", "session", "model", "usage", "error"]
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
    ],
)
def test_wrong_use(fake, backend, arguments, stdin, named):
    status, _, stderr = finish(backend(*arguments), stdin)
    assert (status, fake.calls()) == (2, [])
    assert named in stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_cli_and_restores_the_workspace(fake, script, backend, workspace, number):
    script(["child", "hang"])
    process = backend("hi", "--json")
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


@pytest.fixture(params=["print", "acp"])
def transport(request):
    return request.param


@pytest.fixture
def start_driver(spawn, transport):
    return lambda: spawn(sys.executable, "-P", "-m", "reference_backend.driver", transport)


@pytest.fixture
def driver(start_driver):
    return start_driver()


def lines(*messages):
    return "".join(f"{json.dumps(message)}\n" for message in messages).encode()


def test_the_driver_answers_each_prompt_once(fake, script, driver, transport):
    script([{"shell": "make"}, {"say": "noted"}], [{"shell": "make"}, {"recall": "word-one"}])
    stdin = b"not json\n" + lines(
        {"type": "prompt", "text": "hi", "images": [1]},
        {"type": "cancel"},
        {"type": "prompt", "text": "Keep word-one", "full_access": True},
        {"type": "prompt", "text": "Which?", "model": "mine", "aliases": {"mine": "gpt-5.5-low"}},
    )
    status, stdout, _ = finish(driver, stdin)
    answers = [json.loads(line) for line in stdout.splitlines()]
    done = [answer for answer in answers if answer["type"] == "done"]
    assert (status, [answer.get("text") for answer in done]) == (0, [None, "noted", "word-one"])
    assert "images" in done[0]["error"]
    counts = ["input", "output", "cache_read", "cache_write"] if transport == "print" else []
    assert list(done[1]["usage"] or ()) == counts
    assert [answer["status"] for answer in answers if answer["type"] == "tool"] == ["ok", "refused"]
    assert fake.turns()[1]["model"] == "gpt-5.5-low"


def test_a_new_driver_resumes_and_approves(script, start_driver, transport):
    script([{"say": "noted"}], [{"shell": "make"}, {"recall": "word-one"}])
    _, stdout, _ = finish(start_driver(), lines({"type": "prompt", "text": "Keep word-one"}))
    chat = json.loads(stdout.splitlines()[-1])["session"]
    prompt = {"type": "prompt", "text": "Which?", "session": chat, "approve": True}
    _, stdout, _ = finish(start_driver(), lines(prompt, prompt))
    answers = [json.loads(line) for line in stdout.splitlines()]
    done = {answer["ok"]: answer for answer in answers if answer["type"] == "done"}
    assert (done[True]["text"], done[True]["session"]) == ("word-one", chat)
    assert "only the first prompt" in done[False]["error"]
    [tool] = [answer for answer in answers if answer["type"] == "tool"]
    assert tool["status"] == ("ok" if transport == "acp" else "refused")


def test_a_plan_is_shown(fake, script, backend, transport):
    script([{"plan": {"name": "Tidy", "text": "1. Sweep"}}, {"say": "Done"}])
    status, stdout, stderr = finish(backend("hi", "--transport", transport, "--mode", "plan"))
    assert (status, stdout, fake.turns()[0]["mode"]) == (0, "Done\n", "plan")
    assert "1. Sweep" in stderr
    assert not fake.processes()


@pytest.mark.parametrize("how", ["message", "signal"])
def test_the_driver_cancels(fake, script, driver, how):
    script(["hang"])
    driver.stdin.write(lines({"type": "prompt", "text": "hi"}))
    driver.stdin.flush()
    fake.wait_for("hang")
    if how == "signal":
        driver.terminate()
        driver.wait()
    _, stdout, _ = finish(driver, lines({"type": "cancel"}) if how == "message" else b"")
    failure = {"type": "done", "ok": False, "error": "the turn was cancelled"}
    assert json.loads(stdout) == {**failure, "session": fake.turns()[0]["session"]}
    assert not fake.processes()
