"""Plays a scenario's turns through a host's door, and records the transcript."""

import time
from bisect import bisect_right
from typing import Any

from fake_cursor_agent.calls import group_calls
from fake_cursor_agent.runtime.encoding import now_ms
from fake_cursor_agent.runtime.redaction import Redactor

from .doors import POLL_SECONDS, Door, Message
from .scenarios import PROMPT_OPTIONS
from .scratch import Scratch
from .transcript import Exchange, Transcript

CLEAN_UP_GRACE_SECONDS = 2


class Conversation:
    def __init__(self, scratch: Scratch, door: Door) -> None:
        self._scratch = scratch
        self._fake = scratch.fake
        self._door = door
        self._redactor = Redactor(door.env)
        self._transcript = Transcript(door.host.features, scratch.snapshot())
        self._turn_starts: list[int] = []

    def play(self) -> Transcript:
        transcript = self._transcript
        try:
            self._door.set_up()
            answered = all(self._take_turn(turn) for turn in self._scratch.scenario.turns)
            self._door.close()
            if answered:
                transcript.survivors = self._survivors()
            transcript.files_after = self._scratch.snapshot()
        finally:
            self._door.kill()
            self._fake.stop()
        self._note("host-stderr", text=self._door.stderr())
        self._add_calls()
        return transcript

    def _take_turn(self, turn: dict[str, Any]) -> bool:
        """Gives whether the host answered."""
        self._scratch.script(turn)
        self._turn_starts.append(len(self._fake.records()))
        request = {"type": "prompt", "text": turn["prompt"]}
        request |= {key: turn[key] for key in PROMPT_OPTIONS if key in turn}
        if "images" in request:
            request["images"] = self._scratch.attach(request["images"])
        exchange = Exchange(self._send(request))
        self._transcript.exchanges.append(exchange)
        deadline = time.monotonic() + self._door.host.deadline + turn.get("timeout", 0)
        must_cancel, releases, has_streamed = turn.get("cancel"), 0, False
        while time.monotonic() < deadline:
            if message := self._door.receive():
                exchange.messages.append(self._note("from-host", message=message)["message"])
                if message["type"] == "done":
                    break
                has_streamed |= message["type"] == "text"
                continue
            faults = [
                record.get("step") for record in self._fake.records()[self._turn_starts[-1] :]
            ]
            if must_cancel and "hang" in faults:
                must_cancel = False
                self._send({"type": "cancel"})
            # Holding until text has come out shows that a host streams, without timing anything.
            may_go_on = has_streamed or "stream" not in self._door.host.features
            if may_go_on and faults.count("hold") > releases:
                releases += 1
                self._fake.release()
        exchange.files = self._scratch.snapshot()
        return exchange.answer is not None

    def _send(self, message: Message) -> Message:
        shown: Message = self._note("to-host", message=message)["message"]
        self._door.send(message)
        return shown

    def _note(self, kind: str, **fields: object) -> dict[str, Any]:
        record = {"time_ms": now_ms(), "type": kind, **self._redactor.data(fields)}
        self._transcript.records.append(record)
        return record

    def _survivors(self) -> list[str]:
        deadline = time.monotonic() + CLEAN_UP_GRACE_SECONDS
        while (running := self._fake.processes()) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        pids = {process.pid for process in running}
        return [record["type"] for record in self._fake.records() if record.get("pid") in pids]

    def _add_calls(self) -> None:
        """A call belongs to the turn in which it got its prompt, or else in which it started."""
        records = self._fake.records()
        position = {r["call"]: i for i, r in enumerate(records) if r["type"] in ("start", "turn")}
        for call in group_calls(records):
            if turn := bisect_right(self._turn_starts, position[call.records[0]["call"]]):
                self._transcript.exchanges[turn - 1].calls.append(call)
        self._transcript.records += records
        self._transcript.records.sort(key=lambda record: record["time_ms"])
