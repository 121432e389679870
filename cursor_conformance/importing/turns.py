"""Divides the lines of a log into turns. No I/O."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ..inputs.recordings import OPENING, Json, Line, as_message, is_event, is_own_record
from ..judge.acp_messages import is_to_client
from ..judge.attempts import at, text_in

CONTENT_EVENTS = ("user", "thinking", "assistant", "tool_call", "interaction_query", "result")
CONTENT_UPDATES = ("agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update")
# The fake sends its own, and the recorded ones list the user's private commands.
HOUSEKEEPING = ("available_commands_update", "session_info_update")
# A host would carry these out on the machine that runs the scenario.
ACTS_ON_THE_MACHINE = re.compile(r'"(fs|terminal)\\?/')
# A stored transcript leaves out the middle of a long line.
CUT_RESULT = re.compile(r'\{"type":"result","subtype":"success".* characters left out\] … ')
# Without these no chat begins.
OPENING_METHODS = ("initialize", "authenticate", "session/new")
SIGNED_OUT = -32000
# Of the damaged lines.
MOST_NAMED = 5


@dataclass(eq=False)
class LoggedTurn:
    prompt: str = ""
    # The CLI's messages, and as steps whatever else it wrote.
    items: list["Json | Step"] = field(default_factory=list)
    has_begun: bool = False
    # The result event, or the answer to the prompt.
    ending: Json | None = None
    exit: int | None = None
    # Whether the host sent the turn before this one again.
    is_retry: bool = False
    # Whether it is one that `session/load` replayed.
    is_history: bool = False
    follows_a_load: bool = False
    # Whether another agent started before it had ended.
    was_replaced: bool = False
    # The agent's errors before the prompt, each with its method.
    refusals: list[tuple[str, Json]] = field(default_factory=list)

    @property
    def messages(self) -> list[Json]:
        return [item for item in self.items if isinstance(item, dict)]


@dataclass
class Step:
    name: str
    value: Any
    # The same for the parts of a text between which the CLI wrote something else.
    passage: int | None = None


class Log:
    def __init__(self, lines: Iterable[Line]) -> None:
        self.turns: list[LoggedTurn] = []
        self.workspaces: set[str] = set()
        self.notes: dict[str, None] = {}
        self.has_host_side = self.has_cli_side = False
        self._by_chat: dict[str, LoggedTurn] = {}
        # By id, the requests that have no answer yet: the host's, and the agent's.
        self._asked: dict[str, tuple[str, LoggedTurn | None]] = {}
        self._agent_asked: set[str] = set()
        self._has_loaded = self._has_session = self._has_bare_events = False
        # In a transcript: what the user asked, how often it was sent, and the calls for turns.
        self._prompt, self._tries = "", 0
        self._calls: set[str] = set()
        self._damaged = 0
        for _, group in groupby(lines, lambda line: id(line.envelope)):
            for line in group:
                self._take(line)
            if line.envelope and not is_own_record(line.envelope):
                self._exit_in(line.envelope)
        for turn in self.turns:
            if turn.is_history:
                turn.ending = {"result": {"stopReason": "end_turn"}}

    def end(self, status: int | None, stderr: str) -> None:
        """Adds what the user knows of the last turn."""
        if stderr or status is not None or self.has_host_side or self.has_cli_side:
            last = self._latest()
            last.items += [Step("stderr", stderr)] if stderr else []
            last.exit = last.exit if status is None else status

    def _take(self, line: Line) -> None:
        value, record = line.value, line.envelope or line.value
        is_from_a_call = is_own_record(record) and "call" in record and record is not value
        if is_from_a_call and str(record["call"]) not in self._calls:
            return  # A probe, such as `status`.
        if line.problem:
            self._text(line)
        elif not isinstance(value, dict):
            return
        elif message := as_message(value):
            self._message(message)
        elif is_own_record(value):
            self._own_record(value)
        elif is_event(value):
            self._has_bare_events = line.envelope is None
            self._event(value)
        elif not self._exit_in(value):
            self._unknown(value)

    def _unknown(self, record: Json) -> None:
        """An event of a new kind names its chat, or at least stands among the others."""
        is_among_events = self._has_bare_events and not self.turns[-1].ending
        if isinstance(record.get("type"), str) and ("session_id" in record or is_among_events):
            self._event(record)
        else:
            self.notes["Records that are not the CLI's were left out."] = None

    def _begin(self, prompt: str = "") -> LoggedTurn:
        """What came before any turn could begin, such as stderr, belongs to this one."""
        last = self.turns[-1] if self.turns else None
        if last and last.refusals and not last.has_begun:
            last.exit = None  # The host tried again with another agent.
        if last is None or last.has_begun or last.ending or last.exit is not None:
            self.turns.append(last := LoggedTurn())
            last.is_retry, self._tries = bool(self._prompt and self._tries), self._tries + 1
        last.prompt = self._prompt or prompt or last.prompt
        last.follows_a_load |= self._has_loaded
        self._has_loaded = False
        return last

    def _latest(self) -> LoggedTurn:
        return self.turns[-1] if self.turns else self._begin()

    def _turn_of(self, chat: object, *, is_content: bool) -> LoggedTurn:
        """Runs that share a log may be interleaved."""
        turn = self._by_chat.get(str(chat)) or self._latest()
        if is_content and (turn.ending or turn.was_replaced):
            turn = self._by_chat[str(chat)] = self._begin()
        turn.has_begun |= is_content
        return turn

    def _text(self, line: Line) -> None:
        damaged = None if line.stream == "stderr" else OPENING.search(line.text)
        is_remnant = not self.turns and line.text.endswith("}") and not line.stream
        is_a_request = '"method"' in line.text and ACTS_ON_THE_MACHINE.search(line.text)
        if is_a_request or (is_remnant and not damaged):
            return
        if CUT_RESULT.match(line.text):
            self._event({"type": "result"})
            return
        if damaged:
            self._damaged += 1
            if self._damaged <= MOST_NAMED:
                self.notes[
                    f"Line {line.number} is played as it is, though it is {line.problem}."
                ] = None
            step = Step("event", line.text[damaged.start() :])
        elif line.stream == "stdout" or re.match(r"Using worktree: [^{]*\Z", line.text):
            step = Step("raw", line.text)
        else:
            step = Step("stderr", line.text)
        self._latest().items.append(step)

    def _exit_in(self, record: Json) -> bool:
        is_about_it = any(each in ("exit", "close", "exited") for each in record.values())
        keys = ("exit_code", "exitCode", "returncode", "exit", *("code",) * is_about_it)
        codes = [record[key] for key in keys if type(record.get(key)) is int]
        if codes and self.turns:
            self.turns[-1].exit = codes[0]
        return bool(codes)

    def _own_record(self, record: Json) -> None:
        kind, call = record["type"], str(record.get("call"))
        if kind == "to-host" and (prompt := at(record, "message", "text")):
            self._prompt, self._tries = str(prompt), 0
        elif kind == "start" and isinstance(argv := record.get("argv"), list):
            if "acp" in argv:
                self._calls.add(call)
            elif any(re.fullmatch(r"--print|--output-format.*|-f?pf?", str(a)) for a in argv):
                self._calls.add(call)
                self.has_cli_side = True
                self._begin()
        elif kind == "turn":
            self.workspaces.add(str(record.get("workspace")))
            if record.get("format") != "acp":
                self._calls.add(call)
                self.has_cli_side = True
                turn = self._begin(str(record.get("prompt", "")))
                turn.has_begun = record.get("format") != "stream-json"
        elif kind == "stdout":  # A reply in the text format.
            self._latest().items.append(Step("say", str(record.get("text")).removesuffix("\n")))
            self._latest().ending = {"type": "result"}
        # What becomes of the CLI after its answer is mostly the host's doing.
        elif kind == "exit" and call in self._calls and self.turns and not self.turns[-1].ending:
            self._exit_in(record)

    def _event(self, event: Json) -> None:
        chat, kind = str(event.get("session_id")), event["type"]
        self.has_cli_side |= is_event(event)
        if (kind, event.get("subtype")) == ("system", "init"):
            turn = self._by_chat[chat] = self._begin()
            turn.has_begun = True
            self.workspaces.add(str(event.get("cwd")))
        else:
            turn = self._turn_of(chat, is_content=kind in CONTENT_EVENTS)
        if kind == "user" and not turn.prompt:
            turn.prompt = text_in(at(event, "message", "content"))
        turn.items.append(event)
        if kind == "result":
            turn.ending = event

    def _message(self, message: Json) -> None:
        method, number = message.get("method"), repr(message.get("id"))
        chat = at(message, "params", "sessionId")
        if not isinstance(method, str):
            self._response(message, number)
        elif method == "session/update":
            self._update(message, chat)
        elif not is_to_client(method):
            self._request(method, number, message.get("params"))
        elif ACTS_ON_THE_MACHINE.match(f'"{method}'):
            self._agent_asked.add(number)
            self.notes["Requests for a file or a terminal were left out, for safety."] = None
        else:
            self._agent_asked.add(number)
            self.has_cli_side = True
            self._turn_of(chat, is_content=False).items.append(message)

    def _request(self, method: str, number: str, params: Any) -> None:
        self.has_host_side, turn = True, None
        if cwd := at(params, "cwd"):
            self.workspaces.add(str(cwd))
        if method == "session/prompt":
            blocks = at(params, "prompt")
            texts = map(text_in, blocks if isinstance(blocks, list) else [blocks])
            turn = self._begin("\n".join(filter(None, texts)))
            self._by_chat[str(at(params, "sessionId"))] = turn
            turn.has_begun = True
        self._asked[number] = method, turn

    def _update(self, message: Json, chat: object) -> None:
        kind = at(message, "params", "update", "sessionUpdate")
        self.has_cli_side = True
        turn = self._by_chat.get(str(chat))
        is_open = bool(turn and not turn.ending and not turn.was_replaced)
        if kind == "user_message_chunk" and not (turn and is_open and not turn.is_history):
            is_known = bool(turn and (not turn.is_history or turn not in self.turns[-1:]))
            if not (turn and is_open and not turn.items):
                # The history of turns that the log has already shown goes nowhere.
                turn = self._by_chat[str(chat)] = LoggedTurn() if is_known else self._begin()
                turn.is_history = turn.has_begun = True
                turn.prompt = ""
            turn.prompt += text_in(at(message, "params", "update", "content"))
        elif kind in CONTENT_UPDATES:
            turn = self._by_chat[str(chat)] = self._turn_of(chat, is_content=True)
            turn.items.append(message)
        elif turn and is_open and kind not in HOUSEKEEPING:
            turn.items.append(message)

    def _response(self, message: Json, number: str) -> None:
        """The two sides count their requests apart, so an id alone does not say whose it is."""
        result, code = message.get("result"), at(message, "error", "code")
        is_an_end = at(result, "stopReason") is not None
        may_be_hosts = self.has_host_side and number not in self._asked
        if at(result, "outcome") or (
            number in self._agent_asked and not is_an_end and (may_be_hosts or code == -32601)
        ):
            self._agent_asked.discard(number)
            self.has_host_side = True
            return
        self.has_cli_side = True
        method, turn = self._asked.pop(number, ("", None))
        if "error" in message:
            method = method or self._method_that_failed(message)
        if is_an_end or method == "session/prompt":
            turn = turn or self._turn_of(None, is_content=True)
            self._by_chat.pop("None", None)
            turn.items.append(message)
            turn.ending = message
        elif "error" in message and self._can_play_refusal(method):
            self._begin().refusals.append((method, message["error"]))
        elif "error" in message:
            self.notes[f"The error in answer to {method or 'a request'} was left out."] = None
        elif type(at(result, "protocolVersion")) is int:  # MCP's is a date.
            self._has_session = False
            for last in self.turns[-1:]:
                last.was_replaced = last.has_begun
        elif at(result, "sessionId"):
            self._has_session = True
        elif method == "session/load" or at(result, "modes"):
            self._has_session, self._has_loaded = True, bool(self.turns)
            for earlier in self._by_chat.values():
                if earlier.is_history:
                    earlier.ending = message

    def _can_play_refusal(self, method: str) -> bool:
        """The fake refuses a method's first calls, and an earlier chat needed those to succeed."""
        had_a_chat = any(t.has_begun or "session/load" in dict(t.refusals) for t in self.turns)
        return method == "session/load" or (method in OPENING_METHODS and not had_a_chat)

    def _method_that_failed(self, message: Json) -> str:
        """Where the log lacks the host's side."""
        code, last = at(message, "error", "code"), self.turns[-1] if self.turns else None
        if code == -32601:
            return str(at(message, "error", "data", "method") or "")
        if code == -32602:
            return "session/load" if "not found" in str(message["error"]) else ""
        is_in_a_turn = bool(last and last.has_begun)
        return "session/prompt" if is_in_a_turn or self._has_session else "session/new"
