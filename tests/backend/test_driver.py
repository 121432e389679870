import json
import sys

import pytest


def finish(process, stdin):
    stdout, stderr = process.communicate(stdin)
    assert process.returncode == 0, stderr
    return [json.loads(line) for line in stdout.splitlines()]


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
    answers = finish(driver, stdin)
    done = [answer for answer in answers if answer["type"] == "done"]
    assert [answer.get("text") for answer in done] == [None, "noted", "word-one"]
    assert "images" in done[0]["error"]
    counts = ["input", "output", "cache_read", "cache_write"] if transport == "print" else []
    assert list(done[1]["usage"] or ()) == counts
    assert [answer["status"] for answer in answers if answer["type"] == "tool"] == ["ok", "refused"]
    assert fake.turns()[1]["model"] == "gpt-5.5-low"


def test_a_new_driver_resumes_and_approves(script, start_driver, transport):
    script([{"say": "noted"}], [{"shell": "make"}, {"recall": "word-one"}])
    chat = finish(start_driver(), lines({"type": "prompt", "text": "Keep word-one"}))[-1]["session"]
    prompt = {"type": "prompt", "text": "Which?", "session": chat, "approve": True}
    if transport == "print":  # Nothing is asked there.
        del prompt["approve"]
    answers = finish(start_driver(), lines(prompt, prompt))
    done = {answer["ok"]: answer for answer in answers if answer["type"] == "done"}
    assert (done[True]["text"], done[True]["session"]) == ("word-one", chat)
    assert "only the first prompt" in done[False]["error"]
    [tool] = [answer for answer in answers if answer["type"] == "tool"]
    assert tool["status"] == ("ok" if transport == "acp" else "refused")


@pytest.mark.parametrize("how", ["message", "signal"])
def test_the_driver_cancels(fake, script, driver, how):
    script(["hang"])
    driver.stdin.write(lines({"type": "prompt", "text": "hi"}))
    driver.stdin.flush()
    fake.wait_for("hang")
    if how == "signal":
        driver.terminate()
        driver.wait()
    [answer] = finish(driver, lines({"type": "cancel"}) if how == "message" else b"")
    failure = {"type": "done", "ok": False, "error": "the turn was cancelled"}
    assert answer == {**failure, "session": fake.turns()[0]["session"]}
    assert not fake.processes()


def test_a_change_of_account_starts_a_new_chat(fake, driver):
    fake.script({"keys": {"work": "the-work-key"}})
    plain = {"type": "prompt", "text": "hi"}
    work = {**plain, "account": {"name": "work", "api_key": "the-work-key"}}
    answers = finish(driver, lines(plain, work, work, plain))
    chats = [answer["session"] for answer in answers if answer.get("ok")]
    assert [chats.index(chat) for chat in chats] == [0, 1, 1, 3]
    assert [turn["account"] for turn in fake.turns()] == ["user", "work", "work", "user"]


def test_each_bad_request_is_answered_in_order(fake, driver):
    named = {
        "account": {"type": "prompt", "text": "hi", "account": {"name": "work"}},
        "API key": {"type": "status", "account": {"name": "work", "api_key": ""}},
        "full_access": {"type": "prompt", "text": "hi", "full_access": "false"},
        "functions": {"type": "prompt", "text": "hi", "functions": ["weather"]},
        "session": {"type": "prompt", "text": "hi", "session": 5},
        "new_chat": {"type": "prompt", "text": "hi", "new_chat": "false"},
        "for targets": {"type": "broadcast", "text": "hi", "targets": [5]},
        "no image": {"type": "describe", "text": "hi"},
        "schema": {"type": "describe", "text": "hi", "images": ["a.png"], "schema": []},
        "targets": {"type": "broadcast", "text": "hi", "targets": []},
        "no-such-model": {"type": "broadcast", "text": "hi", "targets": ["no-such-model"]},
    }
    answers = finish(driver, lines(*named.values()))
    for words, answer in zip(named, answers, strict=True):
        assert not answer["ok"] and words in answer["error"]


def test_a_request_reaches_only_the_options_of_the_protocol(script, driver):
    script([{"shell": "make"}, {"say": "noted"}])
    refused = {"type": "prompt", "text": "hi", "session": 5}
    answers = finish(
        driver, lines(refused, refused | {"session": None, "force": "always", "env": 5})
    )
    assert [answer["ok"] for answer in answers if answer["type"] == "done"] == [False, True]
    assert [answer["status"] for answer in answers if answer["type"] == "tool"] == ["refused"]


def test_a_broadcast_can_be_cancelled(fake, script, driver):
    script(["hang"])
    driver.stdin.write(lines({"type": "broadcast", "text": "hi", "targets": ["auto"]}))
    driver.stdin.flush()
    fake.wait_for("hang")
    [answer] = finish(driver, lines({"type": "cancel"}))
    assert (answer["ok"], fake.processes()) == (False, [])
