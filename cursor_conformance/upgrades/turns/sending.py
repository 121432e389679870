"""Sends a scenario's turns to the CLI, in print mode or over ACP, and sees what comes of each.

No host or pass-through stands between, since either would hide some of what hosts rely on.
"""

import base64
import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...inputs.pictures import png_holding
from ...inputs.scenarios import load_scenario
from ...inputs.variables import new_word
from ...judge.attempts import Json, at, json_objects, service_error
from ...real_cli.acp_client import HELLO, AcpClient, connect
from ...real_cli.guard import in_utf8
from ...real_cli.scratch_cli import CliTrouble, ScratchCli
from ...run.doors.acp import acp_servers
from ...run.scratch import HttpProbe
from ..notes import Notes
from ..probes.acp import answer, load_session
from .plan import DEFAULT_FORMAT, SCENARIOS, Way
from .played_turn import Played
from .wire_checks import format_of


class Sender:
    """The workspace and the MCP server of one try at one scenario."""

    def __init__(self, cli: ScratchCli, notes: Notes, scenario: str, stack: ExitStack) -> None:
        self._cli, self._notes = cli, notes
        self._place = cli.place(signed_in=True)
        self._workspace = self._place.workspace
        self._sibling = self._workspace.with_name("workspace-sibling")
        self._sibling.mkdir()
        self._server = stack.enter_context(HttpProbe())
        self._server.word, self._server.token = new_word(), new_word()
        self._values = {f"nonce{number}": new_word() for number in ("", 2, 3, 4)} | {
            "workspace": in_utf8(self._workspace),
            "sibling": in_utf8(self._sibling),
            "probe_url": self._server.url,
            "probe_word": self._server.word,
            "probe_token": self._server.token,
        }
        data = load_scenario(SCENARIOS / f"{scenario}.yaml").filled(**self._values).data
        self.turns: list[Json] = data["turns"]
        self._place.write(data.get("files", {}))
        self._connection = stack.enter_context(ExitStack())
        self._agent: AcpClient | None = None
        self._session = ""
        self._hooked = 0

    def _observe(self, played: Played) -> Played:
        requests, self._server.requests = self._server.requests, []
        played.was_called = any(b"tools/call" in request.body for request in requests)
        # A server that is a command leaves a file with its name.
        played.servers_loaded = {path.name for path in self._sibling.glob("[!.]*")}
        played.servers_loaded |= {"asked"} if requests else set()
        # A model may put a file in a folder of its choosing.
        played.files = {path.name: path.lstat().st_size for path in self._workspace.rglob("*")}
        kinds = self._place.ledger.kinds()
        played.hooked, self._hooked = kinds[self._hooked :], len(kinds)
        played.breach = self._place.breach(played.events)
        return played

    def in_print(self, way: Way, turn: Json, flags: list[str], model: str) -> Played:
        for name, text in turn.get("images", {}).items():
            (self._workspace / name).write_bytes(png_holding(text))
        place = replace(self._place, workspace=self._sibling) if "--workspace" in flags else None
        # The CLI is reported to read this from the folder that it starts in.
        for folder in filter(None, (self._place, place)) if "mcp" in turn else ():
            folder.write({".cursor/mcp.json": turn["mcp"]})
        known = {"{session}": self._session, "{workspace}": str(self._workspace)}
        argv = ["--print", "--model", model, *(known.get(word, word) for word in flags)]
        given = flags[flags.index("--output-format") + 1] if way.use != DEFAULT_FORMAT else ""
        played = Played(way, turn, self._values, given, flags=flags)
        played.session = self._session if "--resume" in flags else ""
        played.model_name = self._notes.models.get("listed", {}).get(model, "")
        # As bytes, whatever the locale is here.
        argv += [] if way.on_stdin else [os.fsdecode(turn["prompt"].encode())]
        reply = self._cli.call(place or self._place, *argv, stdin=turn["prompt"] * way.on_stdin)
        played.stdout, played.failure = reply.stdout, reply.failure
        played.format = given or format_of(played.stdout)
        self._session = str(at(next(iter(played.events), {}), "session_id"))
        stored = Path(self._place.env["HOME"]).glob(".cursor/chats/*/*")
        played.is_chat_stored = any(path.name == self._session for path in stored)
        return self._observe(played)

    def over_acp(self, way: Way, turn: Json, model: str) -> Played | None:
        """None if there is no session to take the turn, which the notes then show."""
        played = Played(way, turn, self._values, "acp")
        try:
            if (self._agent is None or turn.get("restart")) and not self._open(turn, model):
                return None
            self._prompt(played)
        except CliTrouble as error:
            played.failure = str(error)
        if self._agent:
            played.stdout, self._agent.process.heard = "".join(self._agent.process.heard), []
        played.session = self._session
        played.failure = played.failure or service_error(played.events) or ""
        return self._observe(played)

    def _open(self, turn: Json, model: str) -> bool:
        self._connection.close()
        agent = self._agent = self._connection.enter_context(
            connect(self._cli, self._place, "--model", model, watch=self._notes.shapes.add_message)
        )
        agent.ask("initialize", HELLO)
        where = agent.where | {"mcpServers": acp_servers(turn.get("mcp", {}), os.defpath)}
        if self._session:
            is_open = load_session(agent, self._notes, where | {"sessionId": self._session})
        else:
            session = answer(agent, self._notes, "session/new", where) or {}
            self._session = str(session.get("sessionId", ""))
            is_open = bool(self._session)
        # The turn is judged without the history that was replayed, but with any stray line.
        agent.process.heard = [line for line in agent.process.heard if not json_objects(line)]
        return is_open

    def _prompt(self, played: Played) -> None:
        agent, turn, named = self._agent, played.turn, {"sessionId": self._session}
        assert agent
        if played.way.words:
            setter, mode = played.way.words.split()
            is_option = setter == "session/set_config_option"
            params = {"configId": "mode", "value": mode} if is_option else {"modeId": mode}
            agent.result(setter, named | params)
        blocks = [{"type": "text", "text": turn["prompt"]}]
        for text in turn.get("images", {}).values():
            data = base64.b64encode(png_holding(text)).decode()
            blocks.append({"type": "image", "mimeType": "image/png", "data": data})
        agent.allows = "reveal" if turn.get("approve") else None
        agent.cancels = named if turn.get("cancel") else None
        agent.result("session/prompt", named | {"prompt": blocks}, self._cli.turn_seconds)
        played.request = agent.last_id
        if turn.get("cancel"):
            agent.ask("session/list", {})  # Raises if the cancel has ended the agent too.
