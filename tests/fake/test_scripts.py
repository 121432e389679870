import json
import signal

import pytest

from fake_cursor_agent.documents import DocumentError


def test_turns_go_in_order_or_by_prompt_and_probes_use_none(cli):
    turns = [{"steps": [{"say": "one"}]}, {"when": "ping", "steps": [{"say": "pong"}]}]
    cli.fake.script({"turns": [*turns, {"steps": [{"say": "two"}]}]})
    for probe in ("--version", "status", "models", "create-chat", "-p"):
        cli.run(probe)
    replies = [cli.reply(prompt=prompt) for prompt in ("a", "ping", "b", "and ping")]
    assert replies == ["one", "pong", "two", "pong"]
    spent = cli.run("-pf", "c")
    assert spent.returncode == 2
    assert "no turn left" in spent.stderr


def test_parallel_calls_each_take_their_own_turn(cli):
    cli.fake.script({"turns": [{"steps": [{"say": str(n)}]} for n in range(12)]})
    processes = [cli.start("hi") for _ in range(12)]
    assert sorted(int(process.communicate()[0]) for process in processes) == list(range(12))
    assert [call.exit_code for call in cli.fake.calls()] == [0] * 12


def test_text_gives_the_last_segment_and_json_gives_all(cli):
    cli.steps({"say": "First."}, {"shell": "ls"}, {"say": "Last"}, {"say": " one."})
    assert cli.reply() == "Last one."
    assert json.loads(cli.reply("--output-format=json"))["result"] == "First.Last one."


def test_hold_waits_for_release(cli):
    cli.steps({"say": "before"}, "hold", {"say": "after"})
    process = cli.start("--output-format=stream-json", "hi")
    cli.fake.wait_for("hold")
    assert "before" in cli.fake.calls()[0].stdout
    assert "after" not in cli.fake.calls()[0].stdout
    cli.fake.release()
    assert '"result":"beforeafter"' in process.communicate()[0]


def test_sigint(cli):
    cli.steps("hang")
    process = cli.start("hi")
    cli.fake.wait_for("hang")
    process.send_signal(signal.SIGINT)
    assert process.communicate() == ("", "Aborting operation...\n")
    assert process.returncode == 130


def test_a_stubborn_call_and_its_child_are_found_and_stopped(cli):
    cli.steps("child", "ignore_sigterm", "hang")
    process = cli.start("hi")
    cli.fake.wait_for("hang")
    process.terminate()
    assert cli.fake.wait_for("signal")["name"] == "SIGTERM"
    assert len(cli.fake.processes()) == 2
    cli.fake.stop()
    process.communicate()
    assert process.returncode == -signal.SIGKILL


def test_a_usage_limit_comes_after_init_and_user(cli):
    cli.steps({"error": "usage-limit"})
    done = cli.run("-pf", "--output-format=stream-json", "hi")
    assert [json.loads(line)["type"] for line in done.stdout.splitlines()] == ["system", "user"]
    assert done.returncode == 1
    assert done.stderr.startswith("ActionRequiredError: You've hit your usage limit")


def test_replay_sends_only_the_recording(cli):
    cli.write("scripts/mine.jsonl", '# a note\n{"type":"a"}\r\n\n{"type":"b"}')
    cli.fake.script(cli.write("scripts/s.yaml", "turns: [{steps: [{replay: mine.jsonl}]}]"))
    assert cli.events() == [{"type": "a"}, {"type": "b"}]


def test_replay_gives_whole_segments_the_deltas_and_the_chat_that_the_host_asks_for(cli):
    whole = {"type": "assistant", "message": {"content": [{"text": "Hi"}]}, "session_id": "old"}
    cli.steps({"replay": str(cli.write("mine.jsonl", json.dumps(whole)))})
    chat = cli.run("create-chat").stdout.strip()
    sent = whole | {"session_id": chat}
    events = cli.events("--stream-partial-output", "--resume", chat)
    assert events == [sent | {"timestamp_ms": 0}, sent]


def test_replay_ends_a_segment_at_an_acp_tool_call(cli):
    first, last = (
        {"sessionUpdate": "agent_message_chunk", "content": {"text": text}} for text in "AB"
    )
    updates = [first, {"sessionUpdate": "tool_call"}, last]
    messages = [{"jsonrpc": "2.0", "params": {"update": update}} for update in updates]
    messages.append({"jsonrpc": "2.0", "result": {"stopReason": "end_turn"}})
    cli.steps({"replay": str(cli.write("mine.jsonl", "\n".join(map(json.dumps, messages))))})
    assert cli.reply() == "B"


def test_a_script_given_as_data_is_checked_too(cli):
    with pytest.raises(DocumentError, match=r"steps\[0\].sya: unknown key; did you mean 'say'"):
        cli.steps({"sya": "hi"})


def test_the_same_steps_serve_print_mode_where_they_can(cli):
    cli.steps({"plan": {"name": "A", "text": "B"}}, {"todos": ["a"]}, {"say": "done"})
    assert cli.events()[-1]["result"] == "done"
    cli.steps({"fs_read": "a"})
    assert "need ACP" in cli.run("-pf", "hi").stderr


def test_faults_in_the_bytes(cli):
    cli.steps("bom", {"chunks": 1}, {"say": "é🦊"})
    assert cli.reply() == "\ufeffé🦊"
    cli.steps("cut", {"say": "12345678"})
    done = cli.run("-pf", "hi")
    assert (done.returncode, done.stdout) == (1, "1234")


def test_a_lost_completion(cli):
    cli.steps("lose_completion", {"shell": "ls"}, {"shell": "ls"})
    stages = [event["subtype"] for event in cli.events() if event["type"] == "tool_call"]
    assert stages == ["started", "started", "completed"]


def test_a_first_step_that_refuses_comes_before_any_event(cli):
    cli.steps({"refuse": {"message": "untrusted", "exit": 0}})
    done = cli.run("-pf", "--output-format=stream-json", "hi")
    assert (done.returncode, done.stdout) == (0, "")
    assert "Workspace Trust Required" in done.stderr


def test_settings_that_change_the_build(cli):
    cli.fake.script({"lacks_flags": ["--trust"], "says_version": "1-2", "sandbox": "unavailable"})
    assert cli.run("-v").stdout == "1-2\n"
    assert "unknown option '--trust'" in cli.run("-p", "--trust", "hi").stderr
    assert cli.run("-p", "hi").returncode == 0
    assert "Sandbox mode is enabled but not" in cli.run("-p", "--sandbox=enabled", "hi").stderr


def test_a_script_beside_an_installed_fake_gets_every_check(cli):
    (cli.fake.directory / "script.json").write_text('{"turns": [\n{"steps": [{"exit": 256}]}]}')
    done = cli.run("-pf", "hi")
    assert done.returncode == 2
    assert "script.json:2: turns[0].steps[0].exit: expected at most 255" in done.stderr


def test_a_recording_is_read_as_a_script_is(cli):
    (path := cli.workspace / "a.jsonl").write_text('{"type":"é"}\r\n', encoding="utf-16")
    cli.steps({"replay": str(path)})
    assert cli.events() == [{"type": "é"}]
    with pytest.raises(DocumentError, match="larger than the limit of 64 MiB"):
        cli.steps({"replay": "/dev/zero"})


@pytest.mark.parametrize(("between", "segments"), [([], ["ab"]), (["end_segment"], ["a", "b"])])
def test_a_segment_ends_where_the_script_says(cli, between, segments):
    cli.steps({"say": "a"}, *between, {"say": "b"})
    said = [each["message"]["content"] for each in cli.events() if each["type"] == "assistant"]
    assert [content[0]["text"] for content in said] == segments


def test_an_open_call_can_start_again(cli):
    cli.steps({"read": {"path": "a", "leave_open": "a"}}, {"repeat_start": "a"}, {"complete": "a"})
    calls = [event for event in cli.events() if event["type"] == "tool_call"]
    assert [event["subtype"] for event in calls] == ["started", "started", "completed"]
    assert len({event["call_id"] for event in calls}) == 1
