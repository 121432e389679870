"""One `session/prompt`: send it, follow it, and cancel it."""

import base64
from pathlib import PurePath

import anyio

from .. import limits
from ..errors import ErrorKind, TurnError
from ..process.causes import explain
from ..process.wire import Json, mapping
from ..tasks import task_group
from ..turn.progress import Progress
from ..turn.request import MEDIA_TYPES
from ..turn.transport import Launch
from .agent import Agent
from .connection import answer_to
from .decisions import Decisions
from .decoder import Decoder
from .requests import Responder


async def run_prompt(agent: Agent, launch: Launch, progress: Progress) -> None:
    connection, rpc, session = agent.connection, agent.connection.rpc, agent.session_id
    between_turns = rpc.on_request, rpc.on_update
    decoder = Decoder(progress, connection.is_running)
    owed_history, agent.owes_history = agent.owes_history, False

    def on_update(params: Json) -> None:
        if params.get("sessionId") == session:
            decoder.update(mapping(params.get("update")))

    def leave() -> None:
        """From here on, nothing that the agent sends belongs to this turn."""
        rpc.on_request, rpc.on_update = between_turns
        responder.close()
        decoder.close()

    async with task_group() as tasks:
        decisions = Decisions(launch, progress, decoder)
        responder = Responder(rpc, connection.gate, tasks, decisions)
        rpc.on_request, rpc.on_update = responder.receive, on_update
        params = {"sessionId": session, "prompt": _blocks(launch)}
        call = connection.start("session/prompt", params, on_answer=leave)
        try:
            await call.wait()
        except anyio.get_cancelled_exc_class():
            # The cancel goes first, or the agent would take our answers for mere refusals.
            rpc.notify("session/cancel", {"sessionId": session})
            responder.close()
            with anyio.move_on_after(limits.CANCEL_GRACE_SECONDS, shield=True):
                await call.wait()
            raise
        finally:
            leave()
    result = await answer_to(call)
    if owed_history and decoder.heard_history:
        raise TurnError(ErrorKind.BAD_REPLY, "the agent replayed the chat's history into its reply")
    if failure := decoder.settle(result):
        raise explain(decoder.reported_error, launch.environment, failure)


def _blocks(launch: Launch) -> list[Json]:
    images = [
        {
            "type": "image",
            "mimeType": MEDIA_TYPES[PurePath(name).suffix],
            "data": base64.b64encode(content).decode(),
        }
        for name, content in launch.images.items()
    ]
    return [{"type": "text", "text": launch.prompt}, *images]
