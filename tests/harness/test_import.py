"""`import`, and the `replay` step."""

import json
import subprocess
import sys

import pytest
import yaml

from defects.hosts import SUBJECTS

CHAT = "0b5c6f0e-51b1-4a0e-9d53-0d6f6c0f3a11"
# One process for many logs.
IMPORT_EACH = """
import sys
from pathlib import Path
from cursor_conformance.command import main
for log in sys.argv[1:]:
    main(["import", log, "--out", f"mine/{Path(log).stem}.yaml"], standalone_mode=False)
"""


def event(kind, subtype=None, **fields):
    return {"type": kind, **({"subtype": subtype} if subtype else {}), **fields, "session_id": CHAT}


def said(text, role="assistant", **marks):
    return event(role, message={"role": role, "content": [{"type": "text", "text": text}]}, **marks)


def opening(prompt="Say it."):
    return [event("system", "init", cwd="/home/jdoe/shop"), said(prompt, "user")]


def result(text, **fields):
    return event("result", "success", **{"is_error": False, "result": text, **fields})


def streamed(*deltas):
    whole = "".join(deltas)
    return [*(said(delta, timestamp_ms=1) for delta in deltas), said(whole), result(whole)]


def call(name, args, outcome):
    return [
        event("tool_call", stage, call_id="c1", tool_call={name: body})
        for stage, body in (("started", {"args": args}), ("completed", {"result": outcome}))
    ]


def rpc(**fields):
    return {"jsonrpc": "2.0", **fields}


def update(kind, /, **fields):
    params = {"sessionId": CHAT, "update": {"sessionUpdate": kind, **fields}}
    return rpc(method="session/update", params=params)


def chunk(text):
    return update("agent_message_chunk", content={"type": "text", "text": text})


def acp_turn(*messages, **ending):
    params = {"sessionId": CHAT, "prompt": [{"type": "text", "text": "Say it."}]}
    answer = ending or {"result": {"stopReason": "end_turn"}}
    return [rpc(id=3, method="session/prompt", params=params), *messages, rpc(id=3, **answer)]


def lines(items):
    return "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in items)


def import_each(folder, paths):
    command = [sys.executable, "-c", IMPORT_EACH, *paths]
    subprocess.run(command, cwd=folder.path, check=True, stdout=subprocess.DEVNULL)
    return {
        path.stem: yaml.safe_load((folder.path / f"mine/{path.stem}.yaml").read_bytes())
        for path in paths
    }


def imported(folder, **logs):
    texts = {name: lines(log) if isinstance(log, list) else log for name, log in logs.items()}
    return import_each(folder, [folder.write(f"{name}.log", texts[name]) for name in texts])


def played(folder, *options):
    done = folder.command("run", "mine", "-n1", *options)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return folder.report()["results"]


PLAIN = [*opening(), *streamed("The cart", " is", "\n\n", "mend", "ed now.")]
CUT_OFF = [*opening(), said("The cart is", timestamp_ms=1), '{"type":"assistant","mess']
STARTS = [rpc(id=1, method="initialize", params={}), rpc(id=1, result={"protocolVersion": 1})]
FAILURE = {"code": -32603, "message": "Internal error"}
NO_SESSION = [*STARTS, rpc(id=2, method="session/new", params={}), rpc(id=2, error=FAILURE)]
RECONNECT = [
    event("connection", "reconnecting"),
    event("retry", "starting"),
    event("retry", "resuming"),
    event("connection", "reconnected"),
]
# Each with the outcomes of its turns.
LOGS = {
    "plain": (PLAIN, [True]),
    "cut-off": (CUT_OFF, [False]),
    "begins-late": (['ext":"lost"}]}}', said(" is", timestamp_ms=1), *PLAIN[-2:]], [True]),
    "json": ([result("Only the result.")], [True]),
    "error-result": ([*opening(), result("It broke.", is_error=True)], [False]),
    "other-result": ([*opening(), said("One thing."), result("Another.")], [True]),
    "other-subtype": ([*opening(), said("Hi."), result("Hi.") | {"subtype": "new"}], [None]),
    "killed-after": ([*PLAIN, {"exit_code": 137}], [None]),
    "reconnects": ([*opening(), said("A"), *RECONNECT, said("B"), result("AB")], [True]),
    "error-event": ([*opening(), {"type": "error", "message": "It broke."}], [False]),
    "turns": ([*opening(), "Error: gone", *PLAIN], [False, True]),
    "new-tool": (
        [*opening(), said("First."), *call("newToolCall", {}, {"ok": {}}), *streamed("Then.")],
        [True],
    ),
    "acp": (
        acp_turn(
            update("tool_call", toolCallId="c1", title="New", kind="other", status="pending"),
            rpc(id=3, method="cursor/new", params={}),
            rpc(id=3, error={"code": -32601, "message": "Method not found"}),
            chunk("The cart is mended."),
        ),
        [True],
    ),
    "acp-quota": (acp_turn(chunk("I"), chunk("\n\nUpgrade your plan to continue")), [False]),
    "acp-stops": (acp_turn(chunk("I"), result={"stopReason": "max_tokens"}), [False]),
    "acp-dies": (acp_turn(chunk("The cart"))[:-1], [False]),
    "acp-replaced": ([chunk("One"), STARTS[1], *acp_turn(chunk("Two"))[1:]], [False, True]),
    "acp-refuses": (NO_SESSION, [False]),
    "acp-refuses-once": ([*NO_SESSION, {"exit_code": 0}, *acp_turn(chunk("One"))], [None]),
    "acp-refuses-later": ([*acp_turn(chunk("One")), *NO_SESSION], [True]),
}


def test_the_outcome_follows_from_the_log_and_the_reference_passes(folder):
    scenarios = imported(folder, **{name: log for name, (log, _) in LOGS.items()})
    for name, (_, outcomes) in LOGS.items():
        assert [turn["expect"]["ok"] for turn in scenarios[name]["turns"]] == outcomes, name
    assert "It broke." in str(scenarios["error-event"])
    assert "newToolCall" in str(scenarios["new-tool"]) and "cursor/new" in str(scenarios["acp"])
    results = [each for each in played(folder) if each["status"] != "not-applicable"]
    assert len(results) == 2 * len(LOGS) - 3
    assert [each for each in results if each["status"] != "passed" or each["findings"]] == []
    # What the host was sent is what the log had, and its transcript imports to the same.
    names = ["plain.print", "plain.acp", "cut-off.print", "turns.print"]
    again = import_each(folder, [folder.path / f"reports/transcripts/{n}.jsonl" for n in names])
    for name in names:
        before, after = scenarios[name.partition(".")[0]]["turns"], again[name]["turns"]
        assert [(t["prompt"], t["expect"]) for t in after] == [
            (t["prompt"], t["expect"]) for t in before
        ]
        assert after[-1]["steps"][0] == before[-1]["steps"][0]


def test_an_odd_log_gives_these_steps(folder):
    def delta(text):
        return said(text, timestamp_ms=1)

    def on_stdout(items):
        return [{"stream": "stdout", "line": row} for row in lines(items).splitlines()]

    plan = {"sessionUpdate": "plan", "entries": []}
    cut_result = '{"type":"result","subtype":"success","result":"\\ … [9 characters left out] … "}'
    # Each log ends without a result, unless it has one here.
    fails = {"exit": 1}
    cases = {
        "segments": ([said("A"), said("B")], [{"say": "A"}, "end_segment", {"say": "B"}, fails]),
        "lost-start": ([delta("B"), said("AB")], [{"say": {"pieces": ["A", "B"]}}, fails]),
        "other-deltas": (
            [delta("A"), "slow", delta("B"), said("C")],
            [{"say": "C"}, {"stderr": "slow"}, {"say": ""}, fails],
        ),
        "not-objects": ([said("A"), 42, None, [1]], [{"say": "A"}, fails]),
        "cut-result": ([said("A"), cut_result], [{"say": "A"}]),
        "banner": (on_stdout(["Hello", said("A")]), [{"raw": "Hello"}, {"say": "A"}, fails]),
        "half-line": (
            on_stdout(['{"type":"assi', said("A")]),
            [{"event": '{"type":"assi'}, {"say": "A"}, fails],
        ),
        "brace": (["with {", said("A")], [{"stderr": "with {"}, {"say": "A"}, fails]),
        "new-update": (acp_turn(update("plan", entries=[])), [{"event": plan}]),
        "sdk": ([chunk("A")["params"]["update"], {"stopReason": "end_turn"}], [{"say": "A"}]),
        "sdk-error": (
            [chunk("A")["params"], {"id": 3, "error": FAILURE}],
            [{"say": "A"}, {"acp_error": FAILURE}],
        ),
    }
    scenarios = imported(folder, **{name: log for name, (log, _) in cases.items()})
    for name, (_, steps) in cases.items():
        assert [turn["steps"] for turn in scenarios[name]["turns"]] == [steps], name


def test_a_long_prompt_keeps_its_end(folder):
    [turn] = imported(folder, a=opening("a" * 200_000 + "Say it."))["a"]["turns"]
    assert len(turn["prompt"]) == 25_000 and turn["prompt"].endswith("Say it.")


def test_a_transcript_keeps_a_retry_and_a_reply_in_the_text_format(folder):
    busy, heading = {"error": {"text": "RetriableError: busy"}}, {"say": "# A heading"}
    turn = {"prompt": "a", "steps": [busy], "retries": [{"steps": [heading]}]}
    folder.write("mine/a.yaml", {"title": "A", "turns": [turn]})
    folder.shell_host('cursor-agent -pf "$0" || cursor-agent -pf "$0"')
    played(folder, "--host=host.yaml")
    again = import_each(folder, [folder.path / "reports/transcripts/a.print.jsonl"])
    assert again["a.print"]["turns"] == [turn | {"expect": {"ok": None}}]


def test_a_transcript_keeps_an_old_version_and_a_repeated_start(folder):
    shell = {"shell": {"command": "ls", "outcome": "ok", "leave_open": "call-1"}}
    steps = [shell, {"repeat_start": "call-1"}, {"complete": "call-1"}, {"say": "Done."}]
    # This version cannot load an ACP session for the second turn.
    old = {"transports": ["print"], "cli": {"version": "2026.01.28-fd13201"}}
    folder.write(
        "mine/a.yaml", {"title": "A", **old, "turns": [{"prompt": "a", "steps": steps}] * 2}
    )
    played(folder)
    [again] = import_each(folder, [folder.path / "reports/transcripts/a.print.jsonl"]).values()
    assert again == again | old and again["turns"][1]["steps"][:4] == steps


def test_a_short_reply_may_be_shown_twice_only_if_it_was_said_twice(folder):
    tool = update("tool_call", toolCallId="c1", title="New", kind="other", status="pending")
    logs = {
        "once": acp_turn(chunk("Done.")),
        "twice": acp_turn(chunk("Done."), tool, chunk("Done.")),
    }
    once, twice = (each["turns"][0]["expect"]["text"] for each in imported(folder, **logs).values())
    assert "Done.Done." in once["excludes"]
    assert twice == {"contains": "Done."}


def test_every_capture_imports_and_the_reference_passes(folder, recordings):
    patterns = ("*.jsonl", "*.ndjson", "*.std*.txt", "c1-result.json", "*-probe.json")
    logs = import_each(folder, [path for each in patterns for path in recordings.rglob(each)])
    results = played(folder)
    assert {each["scenario"] for each in results if each["status"] == "passed"} == logs.keys()
    assert {each["status"] for each in results} <= {"passed", "not-applicable"}
    assert len(logs) >= (49 if recordings.name == "outlines" else 50)  # stderr has no outline.


@pytest.mark.parametrize(
    ("host", "failed"),
    [
        ("print-command", set()),
        ("doubles-reply", {"plain"}),
        ("end-of-output-is-success", {"cut-off"}),
        ("acp-error-text-is-reply", {"acp-quota"}),
    ],
)
def test_a_host_fails_where_the_log_shows_its_defect(folder, host, failed):
    names = failed or ("plain", "cut-off", "acp", "acp-quota")
    imported(folder, **{name: LOGS[name][0] for name in names})
    [subject] = [each for each in SUBJECTS if each.name == host]
    results = played(folder, "--host", subject.build(folder.path / "host"))
    assert {each["scenario"] for each in results if each["status"] != "passed"} == failed
    assert {each["status"] for each in results} <= {"passed", "failed"}


def test_a_log_gives_the_same_however_it_was_kept(folder):
    text, acp = lines(PLAIN), acp_turn(chunk("Done"), chunk("."))
    rows = text.splitlines()
    reads = [text[start : start + 70] for start in range(0, len(text), 70)]
    scenarios = imported(
        folder,
        plain=text,
        windows="\ufeff" + text.replace("\n", "\r\n\r\n"),
        wide=text.encode("utf-16"),
        times=[f"2026-11-02T10:00:00Z [pid={{7}}] \x1b[2mstdout:\x1b[0m {row}" for row in rows],
        odd_prefix=[f'{{"pid": ?}} {row}' for row in rows],
        quoted=[{"level": "debug", "msg": f"cursor said {row}"} for row in rows],
        nested=[{"type": "cli", "data": {"events": [each]}} for each in PLAIN],
        reads=[{"stream": "stdout", "chunk": each} for each in reads],
        whole=[{"argv": ["-p"], "stdout": text, "stderr": "", "exit_code": 0}],
        same_chat=[{"type": "output", "session_id": CHAT, "line": row} for row in rows],
        pairs=[f"level=debug msg={json.dumps(row)} pid=7" for row in rows],
        prefixed="".join(f"10:00 got {json.dumps(each, indent=2)}\n" for each in PLAIN),
        pasted=["```jsonl", *rows, "```"],
        indented="".join(json.dumps(each, indent=2) + "\n" for each in PLAIN),
        array=json.dumps(PLAIN),
        acp=acp,
        acp_arrows=[f"10:00:01 <-- {json.dumps(each)}" for each in acp],
        acp_frames=[{"dir": "out", "frame": json.dumps(each)} for each in acp],
    )
    for name, scenario in scenarios.items():
        assert scenario["turns"] == scenarios["acp" if "acp" in name else "plain"]["turns"], name
    assert scenarios["plain"]["turns"][0]["steps"][0] == {
        "say": {"pieces": ["The cart", " is", "\n\n", "mend", "ed now."]}
    }


def test_nothing_private_is_kept_and_nothing_is_done(folder):
    victim = folder.write("victim.png", "its own text")
    key = "sk-" + "a1B2" * 6
    private = [key, "jdoe", "corp.test", "hunter2!", "Jane Doe", "0p3n-s3same"]
    output = (
        "DB_PASSWORD=hunter2!\nC:\\Users\\Jane Doe\\a ~/.cursor/projects/home-jdoe-shop "
        '/home/jdoe/.ssh https://me:0p3n-s3same@example.com/ secret: "command"'
    )
    reply = ["Mail jd@corp", f".test the key {key[:9]}", key[9:], " in $home, $nonce and ${$}."]
    log = [
        *opening(f"Look at {victim} in /home/jdoe/shop/a.txt"),
        *call("editToolCall", {"path": str(victim), "streamContent": "x"}, {"success": {}}),
        *call("shellToolCall", {"command": f"rm {victim}"}, {"success": {"stdout": output}}),
        *streamed(*reply),
    ]
    request = {"sessionId": CHAT, "path": str(victim), "command": "rm", "content": "x"}
    asked = [rpc(id=0, method=m, params=request) for m in ("fs/write_text_file", "terminal/create")]
    scenarios = imported(folder, a=log, b=acp_turn(*asked, chunk("Done.")))
    written = (folder.path / "mine/a.yaml").read_text("utf-8")
    assert [each for each in private if each in written] == []
    assert "$workspace/a.txt" in written and str(victim) not in scenarios["a"]["turns"][0]["prompt"]
    assert scenarios["b"]["turns"][0]["steps"] == [{"say": "Done."}]
    assert {each["status"] for each in played(folder, "--only=a")} == {"passed"}
    assert victim.read_text() == "its own text"
    transcript = (folder.path / "reports/transcripts/a.print.jsonl").read_text("utf-8")
    assert "the key [redacted] in $home, $nonce and ${$}." in transcript


def test_nothing_private_is_kept_where_a_text_is_interrupted_or_cut_off(folder):
    key = "sk-ant-" + "Zq81LmNo" * 4
    parts = [f"It is {key[:12]}", f"{key[12:]}, in /home/j", "doe/a, says jd@co", "rp.test."]
    *deltas, whole, end = streamed(*parts)
    thoughts = [event("thinking", "delta", text=part) for part in parts]

    def interrupted(items):
        return [each for item in items for each in (item, "(node:1) Warning: slow")]

    scenarios = imported(
        folder,
        say=[*opening(), *interrupted(deltas), whole, end],
        think=[*opening(), *interrupted(thoughts), *streamed("Done.")],
        acp=acp_turn(*interrupted(map(chunk, parts))),
        cut=[*opening(f"Use {key}"), json.dumps(said(key)).partition(key[-4:] + '"')[0]],
        harmless=[*opening(), *interrupted(streamed("Some", "thing")[:2]), result("Something")],
    )
    for name in ("say", "think", "acp"):
        steps = scenarios[name]["turns"][0]["steps"]
        text = "".join(step.get("think" if name == "think" else "say", "") for step in steps)
        assert text == "It is [redacted], in /home/user/a, says user@example.com."
    assert "Zq81" not in str(scenarios["cut"])
    assert {"say": "thing"} in scenarios["harmless"]["turns"][0]["steps"]
    assert {each["status"] for each in played(folder, "--only=say")} == {"passed"}


def test_nothing_private_is_kept_of_what_commands_print(folder):
    output = """\x1b[01;31mghp_PRIVATE1234567890abcdef\x1b[m \x1b[34m/home/PRIVATE/docs\x1b[0m
    \x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K=PRIVATE-two cc -I/Users/PRIVATE/include
    ?next=token%3Dsk-proj-PRIVATE3Abc123Abc123 DB_PASS=PRIVATE-four curl -s -u bob:PRIVATE5 x
    https://hooks.slack.com/services/T000/B000/PRIVATE6XXXXXXXXXXXXXXXX
    Cookie: theme=dark; sid=PRIVATE7Kq0pLm77
    Your password is PRIVATE8"""
    log = call("shellToolCall", {"command": "env"}, {"success": {"stdout": output}})
    kept = str(imported(folder, a=[*opening(), *log, *streamed("Done.")])["a"])
    assert "PRIVATE" not in kept and "theme=dark" in kept and "/home/user/docs" in kept


def test_a_run_that_appends_to_a_killed_runs_half_line_is_its_own_turn(folder):
    killed = lines([*opening("One."), said("Hello", timestamp_ms=1), said("there")])[:-70]
    log = killed + lines([*opening("Two."), *streamed("Second")])
    first, second = imported(folder, a=log)["a"]["turns"]
    assert (first["prompt"], first["expect"]) == ("One.", {"ok": False})
    assert first["steps"][:2] == [{"say": "Hello"}, {"event": killed.splitlines()[-1]}]
    assert (second["prompt"], second["expect"]["ok"]) == ("Two.", True)


def test_the_exit_status_and_stderr_belong_to_the_last_turn(folder):
    folder.write("a.log", lines([*PLAIN, *opening()]))
    folder.write("err.txt", "\ufeffAborting operation...\r\n")
    folder.command("import", "a.log", "--out=a.yaml", "--exit=130", "--stderr=err.txt")
    first, last = yaml.safe_load((folder.path / "a.yaml").read_bytes())["turns"]
    assert first["expect"]["ok"] and last["expect"] == {"ok": False}
    assert last["steps"] == [{"stderr": "Aborting operation..."}, {"exit": 130}]


@pytest.mark.parametrize(
    ("content", "out", "cause"),
    [
        (b"", "new.yaml", "holds no turn"),
        (b'\x89PNG\x00\n{"a": 1}', "new.yaml", "holds no turn"),
        (b"[" * 100_000, "new.yaml", "a.log:1: nested too deeply"),
        (lines(PLAIN), "old.yaml", "not overwriting old.yaml"),
        (lines(PLAIN), "new.json", "end its name in .yaml"),
    ],
    ids=["empty", "other", "deep", "exists", "suffix"],
)
def test_bad_input_is_named_and_nothing_is_lost(folder, content, out, cause):
    folder.write("a.log", content)
    old = folder.write("old.yaml", "mine")
    done = folder.command("import", "a.log", "--out", out)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert old.read_text() == "mine" and not (folder.path / "new.yaml").exists()


def test_force_does_not_replace_the_log_itself(folder):
    log = folder.write("a.yaml", lines(PLAIN))
    done = folder.command("import", "a.yaml", "--out=a.yaml", "--force")
    assert "is the log itself" in done.stderr and log.read_text() == lines(PLAIN)


def test_a_long_and_deep_log_fits_in_a_scenario(folder):
    deep = json.loads("[" * 150 + "]" * 150)
    odd = [event("new", deep=deep), event("new", many=[0] * 1_100_000)]
    reply = "So many words. " * 100_000
    folder.write("a.log", lines([*opening(), *odd, said(reply), result(reply)]))
    assert (folder.path / "a.log").stat().st_size > 6_000_000
    assert folder.command("import", "a.log", "--out=mine/a.yaml").returncode == 0
    folder.host(command=["cursor-agent", "-pf", "--", "{prompt}"])
    assert [each["status"] for each in played(folder, "--host=host.yaml")] == ["passed"]


@pytest.mark.parametrize("host", ["print", "whole-segments", "json-format", "text-format", "acp"])
def test_a_replay_serves_a_sound_host_of_any_format(folder, host):
    folder.write("mine/whole.jsonl", lines([*opening(), *streamed("The word is", " plum.")]))
    folder.write("mine/cut.jsonl", lines(CUT_OFF))
    folder.write("mine/unstreamed.jsonl", lines([*opening(), said("A pear."), result("A pear.")]))
    history = [chunk("Long ago."), rpc(id=2, result={"modes": {}})]
    folder.write("mine/acp.jsonl", lines([*history, *acp_turn(chunk("A "), chunk("fig."))]))
    turns = [
        {
            "prompt": "a",
            "steps": [{"replay": "whole.jsonl"}],
            "expect": {"text": "The word is plum."},
        },
        {"prompt": "b", "steps": [{"recall": "plum"}], "expect": {"text": "plum"}},
        {"prompt": "c", "steps": [{"replay": "unstreamed.jsonl"}], "expect": {"text": "A pear."}},
        {"prompt": "d", "steps": [{"replay": "acp.jsonl"}], "expect": {"text": "A fig."}},
        {"prompt": "e", "steps": [{"replay": "cut.jsonl"}]},
    ]
    folder.write("mine/a.yaml", {"title": "A", "turns": turns})
    [subject] = [each for each in SUBJECTS if each.name == host]
    [outcome] = played(folder, "--host", subject.build(folder.path / "host"))
    assert (outcome["status"], outcome["findings"]) == ("passed", [])
