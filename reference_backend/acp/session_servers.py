"""Offer servers to a session, and find out whether this build starts them."""

import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from .. import limits
from ..bridge import witness
from ..bridge.servers import Server, ServersIgnored, Stdio, session_entries
from .agent import Agent


@asynccontextmanager
async def offering(agent: Agent, servers: Mapping[str, Server]) -> AsyncIterator[None]:
    """The block opens the session."""
    if not servers:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="cursor-backend-", ignore_cleanup_errors=True) as name:
        sign = Path(name, "contacted")
        server = Stdio(sys.executable, ["-IS", witness.__file__, str(sign)])
        agent.servers = session_entries({**servers, witness.NAME: server})
        yield
        # Until it is known to have the servers, the agent must not be kept for another turn.
        session_id, agent.session_id = agent.session_id, None
        with anyio.move_on_after(limits.CONTACT_SECONDS):
            while not sign.exists():
                await anyio.sleep(limits.POLL_SECONDS)
        if not sign.exists():
            raise ServersIgnored
        agent.session_id = session_id
