"""Plays a scenario's turns through a host's door, and records the transcript."""

import signal
import time
from collections.abc import Callable
from contextlib import nullcontext
from itertools import pairwise, takewhile
from typing import Any

from fake_cursor_agent.interface import Call, Record, group_calls, now_ms, true_body

from ..inputs.features import request_in
from ..inputs.scenarios import paused_seconds, said_in
from ..judge.transcript import Exchange, Transcript
from ..limits import LARGEST_LOG, MOST_LINES, MOST_OUTPUT, MOST_OVERTIME, MOST_TRIES, PastLimit, mib
from .clock import LONGEST_PAUSE, pause_after
from .doors import Door, Message
from .scratch import Scratch

# Called whenever the host is silent.
Steer = Callable[[], bool | None]
# For the second of two turns to start and finish in, even on a busy machine.
SHORTEST_PATIENCE = 2


class Conversation:
    """The transcript holds the real text, secrets and all. The runner censors what it stores."""

    def __init__(self, scratch: Scratch, door: Door) -> None:
        self._scratch = scratch
        self._fake = scratch.fake
        self._fake.log.limit = LARGEST_LOG
        self._door = door
        self._clock = door.clock
        self._deadline = door.deadline
        self._transcript = Transcript(
            door.host, str(scratch.workspace), str(scratch.home), scratch.snapshot()
        )
        self._turn_starts: list[int] = []
        self._notes: list[Record] = []
        self._released = 0

    def play(self) -> Transcript:
        transcript = self._transcript
        try:
            answered = self._take_turns()
            if not answered:
                self._door.kill()  # Waiting for a host that hangs or floods would gain nothing.
            self._door.close()
            if answered and not self._soon(lambda: not self._running()):
                transcript.survivors = self._running()
            transcript.files_after = self._scratch.snapshot()
        finally:
            self._door.kill()
            self._fake.stop()
        self._note("host-stderr", text=self._door.stderr())
        self._add_records()
        return transcript

    def _take_turns(self) -> bool:
        turns = self._scratch.scenario.turns
        if failure := self._door.set_up():
            self._turn_starts.append(0)
            self._transcript.exchanges.append(Exchange(self._request(turns[0]), [failure]))
            return True
        if self._door.host.setup:
            self._transcript.set_up = (
                self._scratch.snapshot().keys() - self._transcript.files_before
            )
        for turn in turns:
            with self._scratch.without_cli() if turn.get("without_cli") else nullcontext():
                if not self._take_turn(turn):
                    return False
        return True

    def _take_turn(self, turn: dict[str, Any]) -> bool:
        """Gives whether the host answered."""
        request = self._request(turn)
        self._scratch.script(turn)
        self._turn_starts.append(len(self._records()))
        self._released = 0
        exchange = Exchange(request, must_survive=turn.get("expect", {}).get("survives", False))
        self._transcript.exchanges.append(exchange)
        due = self._clock.now() + turn.get("timeout", paused_seconds(turn))
        if "meanwhile" in turn:
            self._overlap(exchange, turn, due + self._deadline)
        elif turn.get("terminate"):
            self._terminate(exchange, due + self._deadline)
        else:
            self._send(request)
            self._listen(exchange, due + self._deadline, self._steering(exchange, turn))
        if not exchange.is_settled:
            exchange.running, exchange.awaited = self._running(), self._door.awaited()
        elif turn.get("cancel") or "timeout" in turn:
            exchange.is_late = "timeout" in turn and self._clock.now() > due + self._deadline / 2
            exchange.was_abandoned = not self._soon(self._is_at_rest)
        if (server := self._scratch.usage_server) and "endpoint" in turn:
            exchange.true_usage = true_body(turn["endpoint"])
            asked, server.requests = server.requests, []
            exchange.http = [{"path": each.path, "headers": list(each.headers)} for each in asked]
            self._note("http", requests=exchange.http)
        exchange.files = self._scratch.contents(turn.get("expect", {}).get("files", {}))
        return exchange.is_settled

    def _request(self, turn: dict[str, Any]) -> Message:
        request = request_in(turn)
        if "images" in request:
            request["images"] = self._scratch.attach(request["images"])
        if turn.get("restart"):
            self._door.hang_up()
            for earlier in self._transcript.exchanges[-1:]:
                request["session"] = (earlier.answer or {}).get("session")
        return request

    def _steering(self, exchange: Exchange, turn: dict[str, Any]) -> Steer | None:
        """What an ordinary turn does when the fake waits: cancel, or let a `hold` go on."""
        must_cancel = turn.get("cancel", False)
        if not must_cancel and ("timeout" in turn or "hold" not in str(turn)):
            return None

        def steer() -> None:
            nonlocal must_cancel
            if must_cancel and self._fake_waits():
                must_cancel = False
                self._send({"type": "cancel"})
            # Holding until text has come out shows that a host streams, without timing anything.
            has_streamed = "stream" not in self._door.host.features or exchange.sent("text")
            if has_streamed and not turn.get("cancel"):
                self._release()

        return steer

    def _terminate(self, exchange: Exchange, deadline: float) -> None:
        """Sends the host SIGTERM while the fake waits, and sees what becomes of both."""
        self._send(exchange.request)
        self._listen(exchange, deadline, self._fake_waits)
        if exchange.is_settled or not self._fake_waits():
            return
        self._note("to-host", message={"type": "signal", "name": "SIGTERM"})
        process = self._door.terminate()
        ended = process.ended
        self._clock.wait(lambda: ended.is_set() or self._is_at_rest(), self._deadline, ended.wait)
        has_stopped, has_left = self._soon(self._is_at_rest), ended.is_set()
        self._listen(exchange, self._clock.now() + self._deadline, self._release)
        if not has_stopped:
            self._release()  # The transcript then shows what a CLI that is left alone does.
            self._soon(self._is_at_rest)
        if has_left and not has_stopped:
            exchange.after_sigterm = "left-the-cli"
        elif not self._clock.wait_for(process, self._deadline):
            exchange.after_sigterm = "stayed" if has_stopped else "ignored"
        else:
            exchange.after_sigterm = "stopped" if has_stopped else "finished-first"
        exchange.is_unhandled = self._door.host.has_driver and process.exit_code == -signal.SIGTERM
        self._door.hang_up()

    def _overlap(self, exchange: Exchange, turn: dict[str, Any], deadline: float) -> None:
        """Sends a second prompt while the fake holds the first. One exchange has both answers."""
        first, other, began = exchange.request, turn["meanwhile"], self._clock.now()
        exchange.request, exchange.overlap = {"type": "overlap"}, [said_in(turn)]
        self._send(first | {"client": 1})
        self._listen(exchange, deadline, self._fake_waits)
        if exchange.is_settled or not self._fake_waits():
            return
        exchange.overlap.append(said_in(other))
        self._send(first | {"text": other["prompt"], "client": 2})
        # A host that queues its turns answers nothing until the first goes on.
        patience = self._clock.now() + 2 * (self._clock.now() - began) + SHORTEST_PATIENCE
        self._listen(exchange, patience, lambda: exchange.answer is not None, may_run_over=False)
        self._listen(exchange, self._clock.now() + 2 * self._deadline, self._release)

    def _listen(
        self, exchange: Exchange, deadline: float, steer: Steer | None, may_run_over: bool = True
    ) -> None:
        """Until the host has answered, the time is up, or `steer` gives True."""
        began = self._clock.now()
        is_over = exchange.is_settled or exchange.has_flooded
        while not is_over:
            has_time = self._has_time(deadline) if may_run_over else self._clock.now() < deadline
            pause = pause_after(self._clock.now() - began) if steer else LONGEST_PAUSE
            # What the host has already said counts, however late the harness comes to read it.
            message = self._door.receive(pause if has_time else 0)
            if (message is None or message["type"] == "done") and self._door.has_flooded():
                self._refuse_a_flood_from_the_cli()
                is_over = exchange.has_flooded = True
            elif message:
                self._note("from-host", message=message)
                exchange.messages.append(message)
                is_over = message["type"] == "done" and exchange.is_settled
            else:
                self._records()  # Refuses a log that has outgrown its limit.
                is_over = not has_time or bool(steer and steer())

    def _has_time(self, deadline: float) -> bool:
        """Neither a long turn nor a backoff is a hang, so each earns more time."""
        if (overtime := self._clock.now() - deadline) < 0:
            return True
        # A call that began after the deadline is a host trying for ever, and earns none.
        records, due_ms = self._records(), now_ms() - overtime * 1000
        since = takewhile(lambda r: r["time_ms"] > due_ms, reversed(records))
        late = {r["call"] for r in since if r["type"] == "start"}
        output = (r for r in reversed(records) if r["type"] == "stdout")
        written = (r["time_ms"] for r in output if r["call"] not in late)
        quiet_seconds = (now_ms() - next(written, 0)) / 1000
        is_busy = quiet_seconds < self._deadline / 2 or self._may_be_backing_off()
        return bool(overtime < MOST_OVERTIME and is_busy)

    def _may_be_backing_off(self) -> bool:
        """Each of a host's first retries gets a new deadline, longer if its pauses have grown."""
        tries = [record["time_ms"] for record in self._of_this_turn("turn")][:MOST_TRIES]
        if len(tries) < 2:
            return False
        allowed_ms = max(self._deadline * 1000, 3 * (tries[-1] - tries[-2]))
        return bool(now_ms() - tries[-1] < allowed_ms)

    def _refuse_a_flood_from_the_cli(self) -> None:
        """A host may be passing on, with its own wrapping, what a scenario made the CLI write."""
        written = Call(self._records())
        stdout = written.stdout
        is_large = len(stdout) + len(written.stderr) > MOST_OUTPUT // 4
        if is_large or stdout.count("\n") > MOST_LINES // 10:
            limits = f"{mib(MOST_OUTPUT)} or {MOST_LINES:,} lines"
            raise PastLimit(f"the CLI wrote so much that the host passed the limit of {limits}")

    def _records(self) -> list[Record]:
        records = self._fake.records()
        if self._fake.log.path.stat().st_size > LARGEST_LOG:
            raise PastLimit(f"the transcript is larger than the limit of {mib(LARGEST_LOG)}")
        return records

    def _of_this_turn(self, kind: str) -> list[Record]:
        return [each for each in self._records()[self._turn_starts[-1] :] if each["type"] == kind]

    def _fake_waits(self) -> bool:
        """Whether it has come to a step at which the harness can act in mid-turn."""
        return any(fault["step"] in ("hang", "hold") for fault in self._of_this_turn("fault"))

    def _release(self) -> None:
        """Lets one more `hold` go on, if the fake has come to one."""
        if sum(fault["step"] == "hold" for fault in self._of_this_turn("fault")) > self._released:
            self._released += 1
            self._fake.release()

    def _is_at_rest(self) -> bool:
        """Each prompt has been answered, or the CLI is gone."""
        is_answered = len(self._of_this_turn("answer")) >= len(self._of_this_turn("turn"))
        return is_answered or "start" not in self._running()

    def _running(self) -> list[str]:
        # No host can be expected to find a daemon.
        judged = [record for record in self._records() if record["type"] != "daemon"]
        pids = {process.pid for process in self._fake.processes()}
        return [record["type"] for record in judged if record.get("pid") in pids]

    def _soon(self, condition: Callable[[], bool]) -> bool:
        return self._clock.wait(condition, self._deadline / 4, time.sleep)

    def _send(self, message: Message) -> None:
        self._note("to-host", message=message)
        self._door.send(message)

    def _note(self, kind: str, **fields: object) -> None:
        self._notes.append({"time_ms": now_ms(), "type": kind, **fields})

    def _add_records(self) -> None:
        records = self._records()
        bounds = pairwise([*self._turn_starts, len(records)])
        for exchange, (start, end) in zip(self._transcript.exchanges, bounds, strict=True):
            exchange.calls = group_calls(_with_context(records, start, end))
        everything = records + self._notes  # Within a millisecond, an answer follows its cause.
        self._transcript.records = sorted(everything, key=lambda record: record["time_ms"])


def _with_context(records: list[Record], start: int, end: int) -> list[Record]:
    """One turn's records. A call spans turns over ACP, and may exit late in print mode."""
    calls = {record["call"] for record in records[start:end] if record["type"] in ("start", "turn")}
    before = [r for r in records[:start] if r["type"] == "start" and r["call"] in calls]
    after = []
    for record in records[end:]:
        if record["type"] == "turn":
            calls.discard(record["call"])
        elif record["call"] in calls:
            after.append(record)
    return before + records[start:end] + after
