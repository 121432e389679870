"""The backend, beside the bare fake and other clients."""

import os
from functools import partial
from pathlib import Path
from typing import Any, Literal

import acp
import acp.schema
import anyio
from cursor_cli.runner import cursor_cli
from timing import PROGRAMS, TURN, command, compare

from fake_cursor_agent.installation import FakeCursorAgent
from reference_backend import Session


def library_turn(transport: Literal["print", "acp"] = "print") -> None:
    result = anyio.run(Session(transport=transport).run, "hi")
    assert result.ok, result.error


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


def measure(fake: FakeCursorAgent) -> None:
    bare = command(*TURN)
    compare("A turn through the library", library_turn, "the fake alone", bare, 1.75)
    compare("The same", library_turn, "cursor-cli", lambda: cursor_cli("hi", "auto"), 0.5)
    compare(
        "`cursor-backend run`", command(PROGRAMS / "cursor-backend", "run"), "the fake alone", bare
    )
    for words in (10, 50_000):
        fake.script({"turns": [{"when": "", "steps": [{"say": "a " * words}]}]})
        ours, theirs = partial(library_turn, "acp"), partial(anyio.run, sdk_turn, fake.path)
        compare(f"An ACP turn of {words:,} chunks", ours, "the ACP SDK's client", theirs, 0.5, 5)
