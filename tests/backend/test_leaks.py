import gc
import os
import tempfile
import threading
from collections import Counter

import anyio
import psutil
import pytest

from reference_backend import Session, Settings, TextDelta

TURNS = """
say begun
case $prompt in
  *crash*) exit 3 ;;
  *session/prompt*cancel*) read -r _; answer '{"stopReason":"cancelled"}' ;;
  *cancel*) exec sleep 600 ;;
  *) finish ;;
esac
"""
ROUND = ["finish", "cancel", "finish", "crash", "crash"]


def holdings(folder):
    return {
        *(f"descriptor {number}" for number in os.listdir("/dev/fd")),
        *anyio.get_running_tasks(),
        # asyncio's thread for a child ends a moment after the child.
        *(thread for thread in threading.enumerate() if "waitpid" not in thread.name),
        *psutil.Process().children(recursive=True),
        *folder.glob("cursor-backend-*"),
    }


async def take_turns(session, outcomes):
    for prompt in ROUND:
        if prompt == "crash":
            session.id = None  # So that no load waits for history.
        async with session.stream(prompt) as turn:
            async for event in turn:
                if prompt == "cancel" and isinstance(event, TextDelta):
                    turn.cancel()
        outcomes[turn.result.error.kind if turn.result.error else "ok"] += 1


@pytest.mark.anyio
async def test_500_turns_leave_nothing(shell_agent, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    agent, outcomes = shell_agent(TURNS), Counter()

    async def ten_turns():
        for transport in ("print", "acp"):
            async with Session(workspace, Settings(command=agent), transport=transport) as session:
                await take_turns(session, outcomes)

    await ten_turns()
    gc.collect()  # What earlier tests left must not free a descriptor for a leak to take.
    before = holdings(tmp_path)
    outcomes.clear()
    for _ in range(50):
        await ten_turns()
    assert holdings(tmp_path) - before == set()
    assert outcomes == {"ok": 200, "crashed": 200, "cancelled": 100}
    assert list(workspace.iterdir()) == []
