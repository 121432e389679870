"""The harness and its commands."""

import sys
import tempfile
from pathlib import Path

from timing import PROGRAMS, TURN, Job, command, compare

from cursor_conformance.options import Options
from cursor_conformance.scenarios import BUILT_IN
from cursor_conformance.suite import Suite
from fake_cursor_agent.data import FIXTURES
from fake_cursor_agent.installation import FakeCursorAgent

PLAIN_CHECK = """
import json, sys, jsonschema
definitions = json.load(open(sys.argv[1]))["$defs"]
validators = {
    name: jsonschema.Draft202012Validator({**schema, "$defs": definitions})
    for name, schema in definitions.items()
}
for event in map(json.loads, open(sys.argv[2])):
    name = ".".join(filter(None, ["event", event["type"], event.get("subtype")]))
    validators[name].validate(event)
"""


def scenario(name: str) -> Job:
    suite = Suite(Options(only=(name,)))
    case = suite.find((BUILT_IN,))[0]

    def run() -> None:
        assert suite.run(case)["status"] == "passed"

    return run


def bare_driver() -> None:
    # A new HOME, as in a scenario, so that the model list is not cached.
    with tempfile.TemporaryDirectory() as home:
        driver = [sys.executable, "-P", "-m", "reference_backend.driver", "print"]
        command("env", f"HOME={home}", *driver, stdin=b'{"type":"prompt","text":"hi"}\n')()


def measure(fake: FakeCursorAgent) -> None:
    compare("`turn/fresh`", scenario("turn/fresh"), "its driver alone", bare_driver, 1.3)
    for calls in (10, 10_000):
        fake.script({"turns": [{"when": "", "steps": [{"say": "a b"}, {"shell": "ls"}] * calls}]})
        recording = Path("recording.jsonl")
        recording.write_bytes(command(*TURN)())
        events = recording.read_bytes().count(b"\n")
        schema = FIXTURES / "schemas/print-events.schema.json"
        ours = command(PROGRAMS / "cursor-conformance", "check", recording)
        theirs = command(sys.executable, "-c", PLAIN_CHECK, schema, recording)
        compare(f"`check` on {events:,} events", ours, "jsonschema on each", theirs, 0.5, 3)
