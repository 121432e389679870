"""Running in parallel, and on a busy machine, changes no verdict."""

import os
import sys
import time

import psutil
import pytest

from cursor_conformance.run.clock import HostClock
from cursor_conformance.run.processes import MARK_VARIABLE, HostProcess, marked

TURN = 'cursor-agent -p --trust -- "$0"'


def scenarios(folder, count, prompt="hi"):
    for number in range(count):
        turn = {"prompt": prompt, "steps": [{"say": "hi"}]}
        folder.write(f"mine/{prompt}{number}.yaml", {"title": "A", "turns": [turn]})


def test_more_hosts_wait_at_once_than_there_are_cores(folder):
    """None of them goes on until all four have begun, and the run has one core."""
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("this system cannot hold a process to one core")
    meet = 'touch "$HERE/in/$$"; until [ $(ls "$HERE/in" | wc -l) -ge 4 ]; do sleep 0.5; done'
    folder.shell_host(f'if [ "$0" = hi ]; then {meet}; fi; {TURN}', deadline=30)
    (folder.path / "in").mkdir()
    scenarios(folder, 8)
    one_core = {min(os.sched_getaffinity(0))}
    assert folder.run("mine", preexec_fn=lambda: os.sched_setaffinity(0, one_core)).returncode == 0


@pytest.mark.parametrize("keys", [{}, {"parallel": False}])
def test_a_host_that_cannot_run_twice_at_once_runs_alone(folder, keys):
    folder.shell_host(f'exec {sys.executable} -S "$HERE/h.py" "$0"', **keys)
    folder.write(
        "h.py",
        "import fcntl, subprocess, sys\n"
        "fcntl.flock(lock := open(__file__), fcntl.LOCK_EX | fcntl.LOCK_NB)\n"
        "sys.exit(subprocess.call(['cursor-agent', '-pf', '--', sys.argv[1]]))",
    )
    scenarios(folder, 4)
    done = folder.run("mine")
    assert (done.returncode, "one at a time" in done.stdout) == (0, not keys)


def test_a_host_that_starts_slower_than_a_turns_timeout_is_still_exercised(folder):
    script = """
import json, subprocess, sys, time
for request in map(json.loads, sys.stdin):
    left = request.get("timeout", 60) - 0.3  # What starting took.
    try:
        assert left > 0
        text = subprocess.check_output(["agent", "-pf", request["text"]], timeout=left + 5)
        print(json.dumps({"type": "done", "ok": True, "text": text.decode()}), flush=True)
    except Exception:
        print(json.dumps({"type": "done", "ok": False, "error": "timed out"}), flush=True)
"""
    folder.host(command=["{python}", "-Sc", script], features=["timeout"])
    turn = {"prompt": "hi", "timeout": 0.2, "steps": ["hang"], "expect": {"ok": False}}
    folder.write("mine/a.yaml", {"title": "A", "turns": [turn]})
    assert folder.play(mine=True) == 0


@pytest.mark.parametrize(
    ("pauses", "deadline", "rules"),
    [("for wait in 3 5.5 0", 8, set()), ("wait=0.2; while :", 3, {"outcome.answers"})],
)
def test_a_backoff_may_outlast_the_deadline_but_not_go_on_for_ever(folder, pauses, deadline, rules):
    folder.shell_host(f"{pauses}; do {TURN} && exit; sleep $wait; done; exit 1", deadline=deadline)
    turn = {"prompt": "hi", "steps": [{"exit": 1}], "expect": {"ok": False}}
    folder.write("mine/a.yaml", {"title": "A", "turns": [turn]})
    folder.play(mine=True)
    assert folder.broken_rules() == rules


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can hold processes to one core")
def test_the_clock_does_not_count_the_time_that_a_host_queues_for_a_core(tmp_path):
    core = min(os.sched_getaffinity(0))
    spins = f"import os\nos.sched_setaffinity(0, [{core}])\nwhile True: pass"
    clock = HostClock(lambda: marked(str(tmp_path)))
    envs = [{MARK_VARIABLE: str(tmp_path)}, {}, {}, {}]
    argv = [sys.executable, "-Sc", spins]
    started = [HostProcess(argv, tmp_path, os.environ | env, tmp_path / "log") for env in envs]
    try:
        began = time.monotonic()
        assert not clock.wait(lambda: False, 1.2, time.sleep)
        # It had a quarter of a core at most. Since the clock's last look, all time counts.
        assert time.monotonic() - began > 2
    finally:
        for process in started:
            process.kill()
