"""Every rule is shown to fail, and a host that shares no code with the backend to pass."""

import json
import subprocess

import pytest

from cursor_conformance.rules import RULES
from cursor_conformance.transcript import Exchange, Transcript
from fake_cursor_agent.calls import Call

HOST_DEFECTS = [
    ("hangs-on-crash", "fault/crash-mid-turn", {"outcome.answers"}),
    ("trusts-eof", "fault/crash-mid-turn", {"outcome.no-false-success"}),
    ("trusts-eof", "account/signed-out", {"outcome.no-false-success"}),
    ("loses-stderr", "account/usage-limit", {"outcome.cause-reported"}),
    ("stray-positional", "turn/fresh", {"prompt.delivered"}),
    ("doubles-text", "turn/segments", {"text.faithful"}),
    ("streams-twice", "turn/fresh", {"text.stream-faithful"}),
    ("counts-cache-twice", "turn/usage", {"usage.faithful"}),
    ("key-in-argv", "turn/fresh", {"secrets.not-in-argv"}),
    ("leaves-cli", "fault/hang-after-result", {"process.cli-ended"}),
    ("kills-one-pid", "fault/child-holds-output", {"process.children-ended"}),
    ("clobbers-config", "turn/fresh", {"files.restored"}),
    (
        "clobbers-config",
        "permissions/project-deny-kept",
        {"files.nothing-lost", "files.restored", "expect.files"},
    ),
    ("forgets-resume", "session/resume", {"expect.text"}),
]
CLI_DEFECTS = {
    "events.schema": lambda events: events[-1].pop("is_error"),
    "events.order": lambda events: events.pop(0),
    "events.tools-paired": lambda events: events.pop(3),
    "events.result-joined": lambda events: events[-1].update(result="another"),
}


def test_every_rule_has_a_defect():
    tripped = {rule for _, _, rules in HOST_DEFECTS for rule in rules} | CLI_DEFECTS.keys()
    assert RULES.keys() - tripped == set()


def test_the_sound_host_breaks_no_rule(folder):
    folder.plain_host()
    assert folder.run("-n", "2").returncode == 0
    assert folder.broken_rules() == {"expect.ok"}
    # It knows only the name cursor-agent, which is advice.
    unshown = [name for name, status in folder.statuses().items() if status == "not-exercised"]
    assert unshown == ["discovery/only-agent"]
    assert sum(bool(result["findings"]) for result in folder.report()["results"]) == 1


@pytest.mark.parametrize(("defect", "scenario", "rules"), HOST_DEFECTS)
def test_a_host_defect_trips_its_rule(folder, defect, scenario, rules):
    folder.plain_host(defect, deadline=2 if defect == "hangs-on-crash" else 60)
    folder.run("--only", scenario)
    assert folder.broken_rules() == rules


@pytest.mark.parametrize("rule", CLI_DEFECTS)
def test_a_cli_defect_trips_its_rule(fake_cursor_agent, tmp_path, rule):
    fake_cursor_agent.script({"turns": [{"steps": [{"shell": "ls"}, {"say": "done"}]}]})
    argv = ["cursor-agent", "-pf", "--output-format=stream-json", "hi"]
    subprocess.run(argv, cwd=tmp_path, check=True, capture_output=True)
    [call] = fake_cursor_agent.calls()

    def broken(records):
        exchange = Exchange({}, calls=[Call(records)])
        transcript = Transcript(frozenset(), {}, [exchange])
        cli_rules = [rule for rule in RULES.values() if rule.party == "cli"]
        return {rule.id for rule in cli_rules if list(rule.check(exchange, transcript))}

    events = [json.loads(record["text"]) for record in call.of_type("stdout")]
    CLI_DEFECTS[rule](events)
    others = [record for record in call.records if record["type"] != "stdout"]
    damaged = others + [{"type": "stdout", "text": json.dumps(event) + "\n"} for event in events]
    assert (broken(call.records), broken(damaged)) == (set(), {rule})
