"""Just enough of an ACP client to watch the agent. It allows only what it is told to.

Unlike the client that drives hosts, it keeps every line, and reads none past an answer.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..judge.attempts import Json, at, objects_in
from ..run.doors.door import outbox_to
from .guard import in_utf8
from .scratch_cli import PROBE_SECONDS, CliProcess, CliTrouble, Place, ScratchCli

# The real agent takes up to about five seconds to leave.
LEAVING_SECONDS = 10
HELLO: Json = {"protocolVersion": 1, "clientCapabilities": {}}
# Is given each message of the agent, and the method that awaits its answer.
Watcher = Callable[[Json, str], None]


class AcpClient:
    def __init__(self, process: CliProcess, place: Place, watch: Watcher) -> None:
        self.process, self._watch = process, watch
        self.outbox = outbox_to(process)
        self.where: Json = {"cwd": in_utf8(place.workspace), "mcpServers": []}
        self.last_id = 0
        self.has_left = False
        # A word in the title of the calls to allow, and the session to cancel at its first text.
        self.allows: str | None = None
        self.cancels: Json | None = None

    def _send(self, **message: object) -> None:
        self.outbox.put({"jsonrpc": "2.0", **message})

    def ask(self, method: str, params: Json, seconds: int = PROBE_SECONDS) -> Json:
        """Gives the whole response."""
        self.last_id += 1
        self._send(id=self.last_id, method=method, params=params)
        for message in self.process.listen(seconds):
            self._watch(message, method)
            if "method" in message:
                self._take(message)
            elif message.get("id") == self.last_id:
                return message
        self.process.kill()
        cause = self.process.stderr_tail() or "it wrote nothing to stderr"
        raise CliTrouble(f"the agent ended, or did not answer {method} in time: {cause}")

    def result(self, method: str, params: Json, seconds: int = PROBE_SECONDS) -> object:
        if "error" in (response := self.ask(method, params, seconds)):
            raise CliTrouble(f"{method} failed: {json.dumps(response['error'])}")
        return response.get("result")

    def _take(self, message: Json) -> None:
        params = message.get("params")
        if "id" in message:
            self._send(id=message["id"], result={"outcome": self._outcome(params)})
        elif self.cancels and at(params, "update", "sessionUpdate") == "agent_message_chunk":
            self._send(method="session/cancel", params=self.cancels)
            self.cancels = None
            self.process.expect_the_end()

    def _outcome(self, request: object) -> Json:
        is_allowed = self.allows and self.allows in json.dumps(at(request, "toolCall"))
        for option in objects_in(at(request, "options")):
            if option.get("kind") == ("allow_once" if is_allowed else "reject_once"):
                return {"outcome": "selected", "optionId": option.get("optionId")}
        return {"outcome": "cancelled"}


@contextmanager
def connect(
    cli: ScratchCli, place: Place, *argv: str, watch: Watcher = lambda *_: None
) -> Iterator[AcpClient]:
    with cli.start(place, *argv, "acp") as process:
        agent = AcpClient(process, place, watch)
        try:
            yield agent
        finally:
            agent.outbox.put(None)
        agent.has_left = process.ended.wait(LEAVING_SECONDS)  # So that it can store its session.
