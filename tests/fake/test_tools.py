"""The tools that no published recording shows, and the way back from a call to its step."""

import pytest
from recordings import differences

from cursor_conformance.judge.schemas import event_problems
from fake_cursor_agent.documents import DocumentError
from fake_cursor_agent.interface import best_fit, recorded_calls

RUNNING = {"shell": {"command": "make", "still_running": True, "timeout": 500}}
REFERENCE = {"title": "A page", "url": "https://example.com", "chunk": "Text"}
EVERY_SHAPE = [
    {"read": {"path": "a.txt", "offset": 2, "limit": 1}},
    {"read": {"path": "a.txt", "large": True}},
    {"read": "missing.txt"},
    {"write": {"path": "a.txt", "text": "one\nkiwi\n", "snippet": "kiwi"}},
    {"write": {"path": "b.txt", "text": "", "snippet": None, "error": "No such text"}},
    {"write": {"path": "b.txt", "text": "", "outcome": "denied"}},
    {"grep": {"pattern": "kiwi", "path": None, "glob": "*.txt", "context": 1, "head_limit": 5}},
    {"grep": {"pattern": "kiwi", "output_mode": "files_with_matches"}},
    {"grep": {"pattern": "kiwi", "output_mode": "count"}},
    {"grep": {"pattern": r"\p{Lu}", "outcome": "ok", "head_limit": 5, "limits_applied": False}},
    {"glob": "*.txt"},
    {"glob": {"pattern": "*.none", "path": None}},
    {"ls": "."},
    {"delete": "src/b.txt"},
    {"delete": {"path": "a.txt", "outcome": "read-only"}},
    {"shell": {"command": "make 2>&1 | tail -3 > log", "description": None, "folder": "/src"}},
    {"shell": {"command": "make", "exit": 143, "abort_reason": "SHELL_ABORT_REASON_TIMEOUT"}},
    {"shell": {"command": "make", "sandbox_policy": {"type": "TYPE_INSECURE_NONE"}}},
    {"shell": {"command": "make", "error": "No such folder"}},
    {"shell": {"command": "serve", "background": True, "shell_id": 7}},
    {"shell": {"command": "yes", "output_head": "y", "output_tail": "y", "elided_chars": 9}},
    {"read": {"path": "a.txt", "error": "Invalid arguments", "no_start": True}},
    RUNNING,
    {"await": {"still_running": True, "regex": None}},
    {"await": {"regex": "done", "regex_match": "done", "exit": 2}},
    {"fetch": {"url": "https://example.com", "text": "A page", "outcome": "ok", "asks": True}},
    {"web_search": {"query": "kiwi", "references": [REFERENCE]}},
    {"web_search": {"query": "kiwi", "outcome": "rejected"}},
    {"task": {"description": "Look", "prompt": "Look.", "kind": "explore", "conversation": []}},
    {"mcp": {"server": "s", "tool": "t", "args": {"n": 1}, "outcome": "ok", "text": ["a", "b"]}},
    {"mcp": {"server": "s", "tool": "t", "error": "Timed out", "description": None}},
    {"todos": ["Plan", {"content": "Build", "status": "in_progress"}]},
    {"plan": {"name": "Plan", "text": "Build it.", "todos": ["Build"]}},
    {"generate_image": "A kiwi"},
]


@pytest.fixture(autouse=True)
def files(cli):
    cli.write("a.txt", "one\ntwo\nthree")
    cli.write("src/b.txt", "Kiwi")


def completed(cli, *steps, flags=("-f",)):
    cli.steps(*steps)
    events = [event for event in cli.events(*flags) if event["type"] == "tool_call"]
    return [next(iter(e["tool_call"].values())) for e in events if e["subtype"] == "completed"]


def successes(cli, *steps):
    return [call["result"]["success"] for call in completed(cli, *steps)]


def test_every_shape_becomes_a_step_that_plays_it_again(cli):
    cli.steps(*EVERY_SHAPE)
    events = cli.events("-f")
    assert [problem for event in events for problem in event_problems(event)] == []
    calls = recorded_calls(events)
    assert [next(iter(call.step)) for call in calls] == [next(iter(s)) for s in EVERY_SHAPE]
    assert best_fit(calls).matches == [True] * len(EVERY_SHAPE)


@pytest.mark.parametrize("arrives", ["first", "later", "never"])
def test_so_it_does_over_acp(cli, acp, arrives):
    steps = [
        {name: args | {"acp_input": arrives} if isinstance(args, dict) else args}
        for step in EVERY_SHAPE
        for name, args in step.items()
    ]
    cli.steps(*steps)
    client = acp().begin()
    client.prompt()
    calls = recorded_calls(client.received)
    assert [next(iter(call.step)) for call in calls] == [next(iter(s)) for s in EVERY_SHAPE]
    assert best_fit(calls).matches == [True] * len(EVERY_SHAPE)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        (lambda result: result.update(novel=1), '-"novel": "integer"'),
        (
            lambda result: result.update(totalLines="3"),
            '-"totalLines": "string" +"totalLines"',
        ),
        (
            lambda result: result.update(isEmpty=result.pop("isEmpty")),
            '"boolean" -"isEmpty"',
        ),
        (lambda result: result.update(content=3), "no ordinary step"),
    ],
)
def test_a_call_that_the_fake_cannot_play_is_told_apart(cli, change, difference):
    cli.steps({"read": "a.txt"})
    [call] = recorded_calls(cli.events())
    change(call.messages[-1]["tool_call"]["readToolCall"]["result"]["success"])
    fit = best_fit([call])
    assert fit.matches == [False]
    assert difference in next(differences([call], fit))


def test_a_build_may_keep_the_arguments_of_some_failures_only(cli):
    cli.fake.use_version("2026.07")
    failing = {"path": "a.txt", "error": "No"}
    cli.steps({"shell": "ls"}, {"read": failing}, {"read": failing | {"keeps_args": True}})
    fit = best_fit(recorded_calls(cli.events()))
    assert (fit.version[:7], fit.matches) == ("2026.07", [True, True, True])


def test_a_step_with_an_outcome_touches_nothing_and_obeys_no_rule(cli):
    cli.permit(deny=["Write(**)", "Read(**)"])
    steps = [
        {"write": {"path": "a.txt", "text": "new", "before": "old", "outcome": "ok"}},
        {"delete": {"path": "a.txt", "outcome": "ok"}},
        {"read": {"path": "a.txt", "text": "given", "outcome": "ok"}},
    ]
    written, _, read = successes(cli, *steps)
    assert (written["beforeFullFileContent"], read["content"]) == ("old", "given")
    assert (cli.workspace / "a.txt").read_text() == "one\ntwo\nthree"


@pytest.mark.parametrize("step", [{"read": {"path": "a"}}, {"shell": {"command": "ls"}}])
def test_a_call_cannot_both_succeed_and_have_an_error(cli, step):
    [(name, args)] = step.items()
    with pytest.raises(DocumentError, match="'error' cannot have the outcome 'ok'"):
        cli.steps({name: args | {"outcome": "ok", "error": "No"}})


def test_reads(cli):
    part, last, large = successes(
        cli,
        {"read": {"path": "a.txt", "offset": 2, "limit": 1}},
        {"read": {"path": "a.txt", "offset": -1}},
        {"read": {"path": "a.txt", "large": True}},
    )
    assert (part["content"], part["totalLines"], last["content"]) == ("two", 3, "three")
    assert part["readRange"] == {"startLine": 2, "endLine": 2}
    assert large.keys() ^ part.keys() == {"content", "contentBlobId"}


def test_searches_find_only_what_may_be_read(cli):
    cli.write("src/secret.txt", "Kiwi")
    cli.permit(deny=["Read(**/secret.txt)"])
    grep = {"pattern": "kiwi", "case_insensitive": True, "output_mode": "files_with_matches"}
    found, listed, matched = successes(cli, {"glob": "*.txt"}, {"ls": "src"}, {"grep": grep})
    assert found["files"] == ["a.txt", "src/b.txt"]
    assert listed["directoryTreeRoot"]["childrenFiles"] == [{"name": "b.txt"}]
    assert matched["workspaceResults"][str(cli.workspace)]["files"]["files"] == ["src/b.txt"]


def test_a_delete_obeys_the_rules_for_writing(cli):
    cli.permit(deny=["Write(a.txt)"])
    denied, done = completed(cli, {"delete": "a.txt"}, {"delete": "src/b.txt"})
    assert (list(denied["result"]), list(done["result"])) == (["permissionDenied"], ["success"])
    assert [path.name for path in cli.workspace.rglob("*.txt")] == ["a.txt"]


def test_a_command_that_outlives_its_wait_looks_like_a_success(cli):
    shell, wait = completed(cli, RUNNING, {"await": {"exit": 2}})
    output = shell["result"]["success"]
    assert (output["exitCode"], output["msToWait"]) == (0, 500)
    assert "localExecutionTimeMs" not in output
    assert wait["args"]["taskId"] == str(output["shellId"])
    assert wait["result"]["success"]["complete"]["exitCode"] == 2


@pytest.mark.parametrize(
    ("command", "programs", "redirects"),
    [
        ("make 2>&1 | tail -3 >log", ["make", "tail"], [(">&", [2], "1"), (">", [1], "log")]),
        ("A=1 make &>/dev/null # all", ["make"], [("&>", [1, 2], "/dev/null")]),
        ("for f in a b; do (cat $f); done", ["cat"], []),
        ("echo \"$(rm a)\" '$(rm b)'", ["echo", "rm"], []),
        ("cat <<'END'\nrm a\nEND\nls", ["cat", "ls"], [("<<", [0], "'END'")]),
    ],
)
def test_a_command_line_is_taken_apart(cli, command, programs, redirects):
    [call] = completed(cli, {"shell": command})
    parsed = call["args"]["parsingResult"]
    assert call["args"]["simpleCommands"] == programs
    shown = [(r["operator"], r["destinationFds"], r["targetText"]) for r in parsed["redirects"]]
    assert (shown, "allRedirectsAreDevNull" in parsed) == (redirects, bool(redirects))


def test_calls_end_in_any_order_and_a_reconnect_starts_them_again(cli):
    a, b, c = ({"read": {"path": "a.txt", "leave_open": name}} for name in "abc")
    cli.steps(a, b, {"complete": "a"}, "reconnect", c, {"complete": "b"})
    events = cli.events()
    kinds = [event["subtype"] for event in events[2:-1]]
    assert kinds[3:8] == ["reconnecting", "starting", "resuming", "reconnected", "started"]
    found = [(call.start, call.repeats, call.end) for call in recorded_calls(events)]
    assert found == [(2, [], 4), (3, [9], 11), (10, [], None)]


def test_only_an_open_call_can_be_completed(cli):
    with pytest.raises(DocumentError, match="no call named 'a' is open"):
        cli.steps({"read": {"path": "a", "leave_open": "a"}}, {"complete": "a"}, {"complete": "a"})


def test_late_input_over_acp(cli, acp):
    cli.steps({"shell": {"command": "ls", "acp_input": "later"}})
    client = acp().begin()
    client.prompt()
    inputs = [update.get("rawInput") for update in client.updates() if "toolCallId" in update]
    assert inputs == [{}, {"command": "ls"}, None, None]


def test_any_other_tool_shows_what_the_step_gives(cli):
    given = {"args": {"query": "kiwi"}, "result": {"success": {"results": ""}}}
    assert completed(cli, {"other_tool": {"name": "semSearch", **given}}) == [given]
