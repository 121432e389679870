import inspect
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import reference_backend
from reference_backend import ErrorKind, TextDelta, blocking


def test_every_async_function_has_a_blocking_form():
    public = {name: getattr(reference_backend, name) for name in reference_backend.__all__}
    names = [name for name, value in public.items() if inspect.iscoroutinefunction(value)]
    assert "describe" in names
    for name in names:
        assert inspect.signature(getattr(blocking, name)) == inspect.signature(public[name])


@pytest.mark.parametrize("transport", ["print", "acp"])
def test_a_chat_streams_and_goes_on(fake, script, workspace, transport):
    script([{"say": "noted"}, "hold"], [{"recall": r"word-\w+"}])
    with blocking.Session(workspace, transport=transport) as session:
        with session.stream("Keep word-one") as turn:
            for event in turn:
                if isinstance(event, TextDelta):
                    fake.release()
        assert (turn.result.text, session.run("Which?").text) == ("noted", "word-one")
    assert len({turn["call"] for turn in fake.turns()}) == (1 if transport == "acp" else 2)
    assert not fake.processes()


@pytest.mark.anyio
async def test_it_works_inside_a_running_loop(fake, workspace):
    session = blocking.Session(workspace)
    assert session.run("hi").session == session.run("hi").session == session.id
    assert blocking.read_status().logged_in


def test_a_function_can_take_a_turn_of_its_own(script, workspace):
    def consult() -> str:
        inner = blocking.Session(workspace).run("Which word?", timeout=20)
        return inner.text or f"word-{inner.error.kind}"

    call = {"mcp": {"server": "host", "tool": "consult"}}
    script([call, {"recall": r"word-\w+"}], [{"say": "word-inner"}])
    assert blocking.Session(workspace).run("hi", functions=[consult]).text == "word-inner"


def test_another_thread_can_cancel(fake, script, workspace):
    script(["hang"])
    session = blocking.Session(workspace)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(session.run, "hi")
        fake.wait_for("hang")
        session.cancel()
    assert running.result().error.kind is ErrorKind.CANCELLED


@pytest.mark.parametrize("call", ["Session().run('hi')", "broadcast('hi', ['auto'])"])
def test_ctrl_c_cleans_up_and_is_raised(fake, script, spawn, workspace, call):
    script(["child", "hang"])
    process = spawn(sys.executable, "-c", f"from reference_backend.blocking import *; {call}")
    fake.wait_for("hang")
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1].endswith(b"KeyboardInterrupt\n")
    assert (fake.processes(), list(workspace.iterdir())) == ([], [])
