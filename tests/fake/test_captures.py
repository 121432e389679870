"""Scripts the turn of each recording, and compares order, keys and types."""

import json
import re
from itertools import groupby

import pytest

THINK, SAY = {"think": "Some thought."}, {"say": "Some text."}
PARTIAL, SANDBOX = "--stream-partial-output", "--sandbox=enabled"
TOOL = {"server": "probe", "tool": "reveal"}
EDIT = {"write": {"path": "new.txt", "text": "hello\n"}}
MCP_TURN = [THINK, SAY, {"find_tool": TOOL}, THINK, {"mcp": TOOL}, THINK, SAY]
SLEEP = {"shell": "sleep 1"}

# The recording, the profile, the flags, the steps, and any rules in cli.json.
TURNS = [
    ("nsh*/stream_sample*", "2026.05", [PARTIAL], [THINK, SAY], {}),
    (
        "nsh*/tool_call_sample*",
        "2026.05",
        [PARTIAL, "-f", "--model=composer-2.5"],
        [THINK, {"shell": "echo a"}, THINK, SAY],
        {},
    ),
    ("reif*/direct-sleep*", "2026.01", ["-f"], [THINK, SAY, SLEEP, SLEEP, SAY], {}),
    ("reif*/parallel-sleep*", "2026.01", ["-f"], [SAY, {"parallel": [SLEEP, SLEEP]}, SAY], {}),
    ("reif*/subagent-sleep.*", "2026.01", ["-f"], [SLEEP, SAY], {}),
    ("reif*/subagent-sleep-v2*", "2026.01", ["-f"], [THINK, SAY, SLEEP, SAY], {}),
    ("iso*/c2-edit*", "2026.03", ["--model=claude-4.6-sonnet-medium"], [SAY, EDIT, SAY], {}),
    ("alva*/plain*", "2026.08", [], [SAY, {"read": "note.txt"}, SAY], {}),
    (
        "razz*/*permission-denied*",
        "2026.08",
        ["--mode=ask", SANDBOX],
        [THINK, SAY, {"shell": "printf a"}, THINK, SAY],
        {},
    ),
    ("razz*/*workreport*", "2026.08", ["--mode=ask"], [THINK, SAY, {"grep": "o"}, THINK, SAY], {}),
    (
        "dung*/probe-15s*",
        "2026.09",
        ["--model=gpt-5-mini"],
        [*[SAY, {"shell": "curl -I x"}] * 2, SAY, {"fetch": "https://example.com"}, SAY],
        {},
    ),
    (
        "dung*/probe-20*",
        "2026.09",
        ["--model=gpt-5-mini"],
        [{"question": {"prompt": "Which?", "options": ["a", "b"]}}, SAY],
        {},
    ),
    ("dung*/prompt-join*", "2026.09", [], [THINK, SAY], {}),
    ("imsh*/*turn*", "2026.09", [PARTIAL], [THINK, SAY], {}),
    (
        "imsh*/*resumed*",
        "2026.09",
        [PARTIAL, SANDBOX],
        [THINK, SAY, {"shell": "ls"}, THINK, SAY],
        {"deny": ["Shell(*)"]},
    ),
    ("dusk*/stdin*", "2026.11", [], [THINK, SAY], {}),
    (
        "dusk*/resume-unknown*",
        "2026.11",
        ["--resume=00000000-0000-4000-8000-000000000000"],
        [THINK, SAY],
        {},
    ),
    ("dusk*/edit*", "2026.11", [], [THINK, SAY, EDIT, THINK, SAY], {}),
    ("dusk*/mcp-allowed*", "2026.11", ["--approve-mcps"], MCP_TURN, {"allow": ["Mcp(probe:*)"]}),
    ("dusk*/mcp-no-rule*", "2026.11", ["--approve-mcps"], MCP_TURN, {}),
    ("dusk*/mcp-unapproved*", "2026.11", [], [THINK, SAY, {"mcp": TOOL}, THINK, SAY], {}),
]
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
ID_FORMS = [
    UUID,
    rf"{UUID}-\d+-[a-z0-9]{{4}}",
    rf"call-{UUID}-\d+\nfc_{UUID}_0",
    r"call_\w{24}\nfc_[0-9a-f]{50}",
    r"tool_[0-9a-f-]{35}",
    r"toolu_bdrk_\w{24}",
]


def shape(value, key=""):
    if isinstance(value, dict):
        # The keys of workspaceResults are paths.
        return [("" if key == "workspaceResults" else k, shape(v, k)) for k, v in value.items()]
    if isinstance(value, list):
        return {"each": [kind for kind, _ in groupby(map(shape, value))]}
    return type(value).__name__


def outline(events):
    """A run of text deltas counts once, since its length is up to the model."""
    rows = []
    for event in events:
        row = (event["type"], event.get("subtype"), shape(event))
        if event["type"] == "tool_call" or rows[-1:] != [row]:
            rows.append(row)
    return rows


def id_forms(events):
    ids = {(key, value) for event in events for key, value in event.items() if key.endswith("_id")}
    return {(key, form) for key, value in ids for form in ID_FORMS if re.fullmatch(form, value)}


def recorded(captures, glob):
    [path] = (captures / "print").glob(glob)
    return path.read_text()


def recorded_events(captures, glob):
    lines = recorded(captures, glob).split("\n")
    return [json.loads(line) for line in lines if line.startswith("{")]


@pytest.mark.parametrize(
    ("glob", "version", "flags", "steps", "rules"), TURNS, ids=[t[0] for t in TURNS]
)
def test_the_same_turn_has_the_same_events(cli, captures, glob, version, flags, steps, rules):
    cli.fake.use_version(version)
    cli.steps(*steps)
    cli.permit(**rules)
    cli.write("note.txt", "one line\n")
    cli.add_server("probe", "a word")
    ours, theirs = cli.events(*flags), recorded_events(captures, glob)
    assert outline(ours) == outline(theirs)
    # Ids that a recording's owner rewrote have none of these forms.
    assert id_forms(ours) >= id_forms(theirs)


SHELL = {"shell": "echo a"}
TASK = {"task": {"description": "Look", "prompt": "Look around."}}
OVERWRITE = {"write": {"path": "note.txt", "text": "changed"}}


def acp_outline(messages):
    """Without the opening updates, which the recordings' owners cut for privacy."""
    rows = []
    for message in messages:
        kind = message.get("params", {}).get("update", {}).get("sessionUpdate", "")
        row = (
            message.get("id") if "method" in message else None,
            message.get("method"),
            kind,
            shape(message),
        )
        if kind != "available_commands_update" and not (kind.endswith("chunk") and rows[-1] == row):
            rows.append(row)
    return rows


def untitled(messages):
    return [message for message in messages if "session_info_update" not in str(message)]


def test_acp_permission_second_turn_and_cancel(cli, acp, acp_captures):
    cli.fake.use_version("2026.09")
    turns = [[THINK, SAY, SHELL, THINK, SAY], [THINK, SAY], ["hold"]]
    cli.fake.script({"turns": [{"steps": steps} for steps in turns]})
    client = acp().begin(authenticate=True)
    client.prompt()
    client.prompt()
    client.send(id=9, method="session/prompt", params={"sessionId": client.session, "prompt": []})
    client.send(method="session/cancel", params={"sessionId": client.session})
    client.received.append(json.loads(client.process.stdout.readline()))
    theirs = acp_captures["acp-turn-capture.excerpt"]
    assert acp_outline(client.received) == acp_outline(theirs)
    assert client.received[0] == theirs[0]
    assert client.received[-1]["result"] == theirs[-1]["result"]


def test_acp_load(cli, acp, acp_captures):
    cli.fake.use_version("2026.09")
    cli.steps(
        THINK, SAY, {"write": {"path": "new.txt", "text": "relay-cursor-proof\n"}}, THINK, SAY
    )
    first, second = acp().begin(), acp()
    first.prompt()
    second.call("initialize", protocolVersion=1)
    second.call("authenticate", methodId="cursor_login")
    second.load(first.session)
    cli.steps(THINK, SAY)
    second.prompt()
    theirs = acp_captures["acp-resume-capture.excerpt"]
    assert acp_outline(second.received) == acp_outline(theirs)
    ours = json.dumps(second.updates()[3:5]).replace(
        f"{cli.workspace}/new.txt", "/workspace/cursor-note.txt"
    )
    assert json.loads(ours) == [message["params"]["update"] for message in theirs[5:7]]


@pytest.mark.parametrize(
    ("name", "steps", "skipped"),
    [
        (
            "turn-tools",
            [THINK, SAY, {"read": "note.txt"}, THINK, SAY, OVERWRITE, THINK, SHELL, THINK, SAY],
            0,
        ),
        ("subagent", [THINK, SAY, TASK, THINK, SAY], 2),
    ],
)
def test_acp_tools(cli, acp, acp_captures, name, steps, skipped):
    cli.fake.use_version("2026.08")
    cli.write("note.txt", "text")
    cli.steps(*steps)
    client = acp().begin()
    client.prompt()
    theirs = acp_captures[f"{name}.provider-to-bridge.excerpt"]
    assert acp_outline([{}, *untitled(client.received)[skipped:]]) == acp_outline([{}, *theirs])


@pytest.mark.parametrize(
    ("name", "account"),
    [
        ("no-login", "logged-out"),
        ("credential-free-probe", "logged-out"),
        ("unknown-prompt-session", "logged-out"),
        ("missing-session", "logged-in"),
    ],
)
def test_acp_errors_are_the_same_to_the_byte(cli, acp_captures, name, account):
    cli.fake.script({"account": account})
    asked = [json.dumps(m) + "\n" for m in acp_captures[name] if "method" in m]
    answers = [
        json.dumps(m, separators=(",", ":")) for m in acp_captures[name] if "method" not in m
    ]
    assert cli.run("acp", stdin="".join(asked)).stdout.splitlines() == answers


def test_calls_that_a_hook_blocks(cli, captures):
    cli.fake.use_version("2026.08")
    cli.write(".cursor/hooks.json", {"hooks": {"preToolUse": [{"command": "echo no >&2; exit 2"}]}})
    cli.steps(THINK, SAY, {"read": "a"}, THINK, SAY, {"shell": "git show"}, THINK, SAY)
    # Its owner's edits broke an escape. Its build, of unknown version, lacked one later key.
    lines = recorded(captures, "san*/cursor-segmented*").replace("C:\\ws", "ws").splitlines()
    ours = json.dumps(cli.events(PARTIAL, "-f")).replace(', "adminCommandDenylist": []', "")
    assert outline(json.loads(ours)) == outline(map(json.loads, lines))
    assert ours.count("Hook blocked with message: no") == 2


def test_json_format_has_its_own_key_order(cli, captures):
    cli.fake.use_version("2026.03")
    ours = json.loads(cli.reply("--output-format=json"))
    assert shape(ours) == shape(json.loads(recorded(captures, "iso*/c1-result.json")))


@pytest.mark.parametrize(("glob", "version"), [("iso*/c2-edit*", "2026.03"), ("dusk*/edit*", None)])
def test_a_new_file_has_the_recorded_diff(cli, captures, glob, version):
    def edit(events):
        [event] = [e for e in events if e.get("subtype") == "completed" and "tool_call" in e]
        done = event["tool_call"]["editToolCall"]["result"]["success"]
        return json.loads(json.dumps(done).replace(done["path"], "PATH"))

    theirs = edit(recorded_events(captures, glob))
    cli.fake.use_version(version)
    cli.steps({"write": {"path": "new.txt", "text": theirs["afterFullFileContent"]}})
    assert edit(cli.events()) == theirs


def test_sigterm_leaves_the_recorded_stream(cli, captures):
    cli.steps("hang")
    process = cli.start("--output-format=stream-json", "hi")
    cli.fake.wait_for("hang")
    process.terminate()
    stdout, stderr = process.communicate()
    theirs = recorded_events(captures, "dusk*/killed*")
    assert outline(map(json.loads, stdout.splitlines())) == outline(theirs)
    assert (process.returncode, stderr) == (143, "")


@pytest.mark.parametrize("command", ["status", "about"])
def test_json_commands(cli, captures, command):
    ours = json.loads(cli.run(command, "--format", "json").stdout)
    assert shape(ours) == shape(json.loads(recorded(captures, f"Obed*/admin-{command}.json")))


def test_trust_banner(cli, captures):
    theirs = recorded(captures, "dung*/trust-01*")
    assert cli.run("-p", "hi").stderr == re.sub(r"/hcn\S+", str(cli.workspace), theirs)


def test_help_has_the_same_terms_in_the_same_columns(cli, captures):
    def skeleton(text):
        rows = [line for line in text.splitlines() if not line.startswith("   ")]
        notes = re.findall(r'\((?:choices|default): (?:false|"[^)]*)\)', " ".join(text.split()))
        return [row[:31] if row.startswith(" ") else row for row in rows], notes

    cli.fake.use_version("2026.05")
    ours = cli.run("--help").stdout
    assert skeleton(ours) == skeleton(recorded(captures, "nsh*/cli_help.txt"))
    assert max(map(len, ours.splitlines())) <= 80
    assert cli.run("--version").stdout == recorded(captures, "nsh*/cli_version.txt")


def test_every_line_of_the_model_list_is_a_recorded_one(cli, captures):
    cli.fake.use_version("2026.05")
    cli.reply("--model=composer-2.5")
    ours, theirs = (
        cli.run("models").stdout.split("\n"),
        recorded(captures, "nsh*/models.txt").split("\n"),
    )
    assert set(ours) <= set(theirs)
    assert (ours[:3], ours[-3:]) == (theirs[:3], theirs[-3:])
