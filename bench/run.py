"""Times each interface beside an alternative: medians of interleaved runs. Needs `node`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

import acp
import acp.schema
import anyio
from cursor_cli.runner import cursor_cli

from cursor_conformance.options import Options
from cursor_conformance.scenarios import BUILT_IN
from cursor_conformance.suite import Suite
from fake_cursor_agent.data import FIXTURES
from fake_cursor_agent.installation import FakeCursorAgent
from reference_backend import Session

Job = Callable[[], object]

TURN = ["cursor-agent", "-p", "--trust", "--output-format", "stream-json"]
SDK_AGENT = """
import asyncio, acp, acp.schema
class Agent:
    async def initialize(self, **_):
        return acp.schema.InitializeResponse(protocol_version=1)
asyncio.run(acp.run_agent(Agent()))
"""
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


def command(*argv: str | Path, stdin: bytes = b"hi") -> Callable[[], bytes]:
    return lambda: subprocess.run(argv, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def compare(what: str, ours: Job, other_name: str, other: Job, rounds: int = 21) -> None:
    times: dict[Job, list[float]] = {ours: [], other: []}
    for _ in range(rounds + 1):
        for job, samples in times.items():
            start = time.perf_counter()
            job()
            samples.append(time.perf_counter() - start)
    # The first round warms the caches.
    mine, theirs = (statistics.median(samples[1:]) * 1000 for samples in times.values())
    print(f"| {what} | {mine:.0f} ms | {other_name} | {theirs:.0f} ms | {mine / theirs:.2f} |")


def library_turn(transport: Literal["print", "acp"] = "print") -> None:
    result = anyio.run(Session(transport=transport).run, "hi")
    assert result.ok, result.error


def handshake(*argv: str | Path) -> Job:
    hello = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {"protocolVersion": 1}}

    def run() -> None:
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
            assert agent.stdin and agent.stdout
            agent.stdin.write(json.dumps(hello).encode() + b"\n")
            agent.stdin.flush()
            assert b"protocolVersion" in agent.stdout.readline()
            agent.kill()

    return run


class SdkClient:
    async def session_update(self, *_: object, **__: object) -> None:
        pass


async def sdk_turn(agent: Path) -> None:
    client: Any = SdkClient()
    async with acp.spawn_agent_process(client, str(agent), "acp") as (connection, _):
        await connection.initialize(protocol_version=1)
        session = await connection.new_session(cwd=os.getcwd(), mcp_servers=[])
        hello = acp.schema.TextContentBlock(type="text", text="hi")
        await connection.prompt(session_id=session.session_id, prompt=[hello])


def scenario(name: str) -> Job:
    suite = Suite(Options(only=(name,)))
    case = suite.find((BUILT_IN,))[0]

    def run() -> None:
        assert suite.run(case)["status"] == "passed"

    return run


def main(root: Path) -> None:
    fake = FakeCursorAgent(root / "cli")
    (root / "work").mkdir()
    os.chdir(root / "work")
    # A small environment, as the harness gives a host.
    path = f"{fake.directory}{os.pathsep}{os.environ['PATH']}"
    os.environ.clear()
    os.environ.update(HOME=str(root), PATH=path)
    programs = Path(sys.executable).parent
    bare, mock = command(*TURN), command("node", Path(__file__).resolve().with_name("mock.js"))
    print("| What | Ours | Beside | Theirs | Ours / theirs |\n|---|---|---|---|---|")
    compare("A turn of the fake", bare, "a four-line Node mock", mock)
    compare("A turn through the library", library_turn, "the fake alone", bare)
    compare(
        "A turn through the library", library_turn, "cursor-cli", lambda: cursor_cli("hi", "auto")
    )
    compare(
        "`cursor-backend run`", command(programs / "cursor-backend", "run"), "the fake alone", bare
    )

    sdk_agent = handshake(sys.executable, "-c", SDK_AGENT)
    compare("Spawn to `initialize`", handshake(fake.path, "acp"), "an ACP SDK agent", sdk_agent, 7)

    def bare_driver() -> None:
        # A new HOME, as in a scenario, so that the model list is not cached.
        with tempfile.TemporaryDirectory() as home:
            driver = [sys.executable, "-P", "-m", "reference_backend.driver", "print"]
            command("env", f"HOME={home}", *driver, stdin=b'{"type":"prompt","text":"hi"}\n')()

    compare("`turn/fresh` in the harness", scenario("turn/fresh"), "its driver alone", bare_driver)

    for words in (10, 50_000):
        fake.script({"turns": [{"when": "", "steps": [{"say": "a " * words}]}]})
        ours, theirs = partial(library_turn, "acp"), partial(anyio.run, sdk_turn, fake.path)
        compare(f"An ACP turn of {words:,} chunks", ours, "the ACP SDK's client", theirs, 5)

    for calls in (10, 10_000):
        fake.script({"turns": [{"when": "", "steps": [{"say": "a b"}, {"shell": "ls"}] * calls}]})
        recording = root / "recording.jsonl"
        recording.write_bytes(bare())
        events = recording.read_bytes().count(b"\n")
        schema = FIXTURES / "schemas/print-events.schema.json"
        compare(f"{events:,} events through the library", library_turn, "the fake alone", bare, 5)
        compare(
            f"`check` on {events:,} events",
            command(programs / "cursor-conformance", "check", recording),
            "jsonschema on each",
            command(sys.executable, "-c", PLAIN_CHECK, schema, recording),
            3,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
