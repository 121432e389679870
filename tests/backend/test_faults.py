import asyncio
import json
import shlex
import sys

import anyio
import psutil
import pytest

from reference_backend import ErrorKind, Session, Settings, TextDelta, ThoughtDelta, limits

pytestmark = pytest.mark.anyio
both_loops = pytest.mark.parametrize("anyio_backend", ["asyncio", "trio"])
RESULT = """echo '{"type":"result","subtype":"success","result":"done"}'"""


@pytest.fixture
def shell_cli(workspace, program, tmp_path):
    """A session whose CLI is a shell script, which fails to list models."""

    def shell_cli(body):
        path = program(tmp_path / "cli", f'[ "$1" = models ] && exit 1\n{body}')
        return Session(workspace, Settings(command=path))

    return shell_cli


@pytest.mark.parametrize(
    ("steps", "kind", "cause"),
    [
        ([{"exit": 0}], "no_result", "status 0"),
        ([{"stderr": "out of luck"}, {"exit": 3}], "crashed", "status 3 without a result: out of"),
        ([{"raw": "said on stdout"}, {"exit": 1}], "crashed", "said on stdout"),
        (["kill"], "crashed", "signal 9"),
        ([{"error": "usage-limit"}], "usage_limit", "usage limit"),
        ([{"error": "free-plan"}], "usage_limit", "Named models"),
        ([{"error": "offline"}], "network", "Cursor API"),
        (["child", {"stderr": "left a child"}, {"exit": 1}], "crashed", "left a child"),
        (
            [{"raw": json.dumps({"type": "result", "is_error": True, "result": "boom"})}],
            "agent_error",
            "boom",
        ),
    ],
)
async def test_a_failure_has_a_kind_and_a_cause(fake, script, session, steps, kind, cause):
    script([{"say": "partial"}, *steps])
    result = await session.run("hi")
    assert (result.ok, result.text, result.error.kind) == (False, "partial", kind)
    assert cause in result.error.message
    assert not fake.processes()


@both_loops
@pytest.mark.parametrize("after", [["hang"], ["child"], [{"exit": 1}]])
async def test_the_verdict_stands_after_the_result(fake, script, session, after):
    script([{"say": "done"}, "finish", *after])
    result = await session.run("hi")
    assert (result.ok, result.text, fake.processes()) == (True, "done", [])


async def test_cancelling_after_the_result_keeps_the_verdict(shell_cli, until):
    async with shell_cli(f"{RESULT}; exec sleep 600").stream("hi") as turn:
        await until(turn, TextDelta)
        turn.cancel()
    assert (turn.result.ok, turn.result.text) == (True, "done")


@both_loops
async def test_cancelling_ends_a_group_that_ignores_term(fake, script, session, workspace):
    script(["ignore_sigterm", "child", {"say": "busy"}, "hang"], [{"say": "again"}])
    async with session.stream("hi") as turn:
        async for event in turn:
            if isinstance(event, TextDelta):
                turn.cancel()
    assert (turn.result.error.kind, turn.result.text) == (ErrorKind.CANCELLED, "busy")
    assert (fake.processes(), list(workspace.iterdir())) == ([], [])
    assert (await session.run("hi")).text == "again"


@both_loops
@pytest.mark.parametrize("way_out", ["leave", "raise", "scope"])
async def test_every_way_out_cleans_up(fake, script, session, workspace, way_out):
    script(["hang"])
    raised = False
    try:
        with anyio.CancelScope() as scope:
            async with session.stream("hi") as turn:
                await anyio.to_thread.run_sync(fake.wait_for, "hang")
                if way_out == "raise":
                    raise KeyError
                if way_out == "scope":
                    scope.cancel()
                    await anyio.sleep_forever()
    except KeyError:
        raised = True
    assert (raised, turn.result.error.kind) == (way_out == "raise", ErrorKind.CANCELLED)
    assert fake.wait_for("signal")["name"] == "SIGTERM"
    assert (fake.processes(), list(workspace.iterdir())) == ([], [])


async def test_cancelling_an_asyncio_task_cleans_up(fake, script, session, workspace):
    script(["hang"])
    task = asyncio.create_task(session.run("hi"))
    await anyio.to_thread.run_sync(fake.wait_for, "hang")
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (fake.processes(), list(workspace.iterdir())) == ([], [])


async def test_the_deadline(fake, script, session, workspace):
    script(["child", "hang"])
    assert (await session.run("hi", timeout=0.5)).error.kind is ErrorKind.TIMEOUT
    assert (fake.processes(), list(workspace.iterdir())) == ([], [])


async def test_a_child_in_its_own_session_is_ended_too(until, shell_cli):
    child = """import json, os, signal
os.setsid()
print(json.dumps({"type": "thinking", "subtype": "delta", "text": str(os.getpid())}), flush=True)
signal.pause()"""
    async with shell_cli(shlex.join([sys.executable, "-c", child]) + " & wait").stream(
        "hi"
    ) as turn:
        process = psutil.Process(int((await until(turn, ThoughtDelta)).text))
    assert not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@both_loops
async def test_a_flood_of_stderr_and_an_unread_prompt_block_nothing(shell_cli):
    session = shell_cli("yes noise | head -c 2000000 >&2; echo the cause >&2; exit 1")
    error = (await session.run("x" * 2 * limits.MIB)).error
    assert error.message.endswith("the cause")
    assert len(error.message) < limits.CAUSE_CHARACTERS + 100


async def test_a_line_of_16_mib(shell_cli):
    text = f"head -c {16 * limits.MIB} /dev/zero | tr '\\0' x"
    start = """printf '{"type":"result","subtype":"success","result":"'"""
    result = await shell_cli(f"""{start}; {text}; echo '"}}'""").run("hi")
    assert result.ok
    assert len(result.text) == 16 * limits.MIB
