"""What every door does: it starts the host's processes, and ends them."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, Queue
from threading import Thread
from typing import Any, TypeVar

import psutil

from ...inputs.hosts import Host
from ..clock import HostClock
from ..processes import MARK_VARIABLE, HostProcess, kill_marked, marked
from ..scratch import Scratch

Message = dict[str, Any]
# Not SimpleQueue: under load, its `get` can lose its timeout and block for ever. None only wakes.
Inbox = Queue[Message | Exception | None]
T = TypeVar("T")

EXIT_GRACE_SECONDS = 5
# As Python, Node, Java, Go and Rust print an error that nothing caught.
STACK_TRACE = re.compile(r"(?m)^(Traceback \(most recent|\s+at .*:\d+|panic: |thread .* panicked)")


class StartError(Exception):
    pass


class Door:
    def __init__(self, host: Host, scratch: Scratch, transport: str, deadline: float) -> None:
        self.host = host
        self.deadline = deadline
        self._scratch = scratch
        self._values = {"transport": transport, "model": host.default_model}
        self.env = scratch.environment(host, transport) | {MARK_VARIABLE: str(scratch.root)}
        self._started: list[HostProcess] = []
        self._older = frozenset(psutil.pids())
        self._processes = partial(marked, self.env[MARK_VARIABLE], self._older)
        self.clock = HostClock(self._processes)

    def send(self, message: Message) -> None:
        raise NotImplementedError

    def receive(self, seconds: float) -> Message | None:
        """The host's next message, or None if there is none within that time."""
        raise NotImplementedError

    def awaited(self) -> str:
        """What a server has failed to do, where that explains why there is no answer."""
        return ""

    def set_up(self) -> Message | None:
        """A setup that fails has reported failure for the first turn."""
        if not self.host.setup or (process := self._run(self.host.setup)).exit_code == 0:
            return None
        state = "hung" if process.exit_code is None else f"exited {process.exit_code}"
        return failure(f"the setup {state}: {process.stderr_tail()}")

    def hang_up(self) -> None:
        """Ask a host that stays up to leave. The next message starts it again."""

    def terminate(self) -> HostProcess:
        """To the host alone, as a service manager does. Passing it on is the host's job."""
        process = self._started[-1]
        process.terminate()
        return process

    def close(self) -> None:
        """End the conversation as a user would, leaving whatever the host leaves."""
        self.hang_up()
        if self.host.teardown:
            self._run(self.host.teardown)

    def kill(self) -> None:
        for process in self._started:
            process.kill()
        kill_marked(self.env[MARK_VARIABLE], self._older)

    def has_flooded(self) -> bool:
        return any(process.has_flooded() for process in self._started)

    def stderr(self) -> str:
        return "\n".join(filter(None, (process.stderr_tail() for process in self._started)))

    def _run(self, words: list[str]) -> HostProcess:
        process = self._start(words)
        ended = process.ended
        self.clock.wait(lambda: ended.is_set() or process.has_flooded(), self.deadline, ended.wait)
        if process.has_flooded():
            process.kill()
        return process

    def _start(self, words: list[str], *, piped: bool = False, **values: str) -> HostProcess:
        command = [self.host.fill(word, **self._values | values) for word in words]
        logs = self._scratch.root / f"host-{len(self._started) + 1}"
        try:
            process = HostProcess(command, self._scratch.workspace, self.env, logs, piped=piped)
        except (OSError, ValueError) as error:
            raise StartError(f"cannot start {command[0]}: {error}") from None
        self._started.append(process)
        return process


class LastingDoor(Door):
    """To a host that stays up. Threads put its messages in an inbox."""

    NOUN: str
    _process: HostProcess | None = None
    # Whether a server has come up. A driver gives no sign of that.
    _is_ready = True

    def _launch(self) -> HostProcess:
        raise NotImplementedError

    def _take_leave(self, process: HostProcess) -> None:
        """Stops the host as its users would."""
        process.terminate()
        self.clock.wait_for(process, EXIT_GRACE_SECONDS)

    def _disconnect(self) -> None:
        """Ends every thread that waits for the host."""
        raise NotImplementedError

    def _keep_up(self) -> None:
        """Also after it has died, so that later turns are judged afresh."""
        if self._process is None:
            self._inbox: Inbox = Queue()
            self._listeners: list[Thread] = []
            self._process = self._launch()

    def _listen_with(self, listen: Callable[[T, Inbox], None], subject: T) -> None:
        self._listeners.append(Thread(target=listen, args=(subject, self._inbox), daemon=True))
        self._listeners[-1].start()

    def receive(self, seconds: float) -> Message | None:
        if (process := self._process) is None:
            return None
        if has_ended := process.ended.is_set():
            for listener in self._listeners:
                listener.join(1)  # Its last words may still be on their way.
        with suppress(Empty):
            received = self._inbox.get(timeout=0 if has_ended else seconds)
            if isinstance(received, Exception):
                raise received
            return received
        if not has_ended:
            return None
        self._forget()
        code, stderr = process.exit_code or 0, process.stderr_tail()
        is_orderly = code > 0 and stderr and not STACK_TRACE.search(stderr)
        death = {"died": ("exited" if self._is_ready else "declined") if is_orderly else "crashed"}
        return failure(f"the {self.NOUN} exited {code}: {stderr}") | death

    def hang_up(self) -> None:
        if self._process:
            self._take_leave(self._process)
            self._forget()

    def kill(self) -> None:
        super().kill()
        self._forget()

    def _forget(self) -> None:
        if self._process:
            self._disconnect()
        self._process = None


def failure(error: str) -> Message:
    return {"type": "done", "ok": False, "error": error.strip()}


def outbox_to(process: HostProcess) -> Queue[Message | None]:
    """None closes its input. A thread writes, because a host that does not read would block us."""
    outbox: Queue[Message | None] = Queue()

    def write() -> None:
        assert process.stdin
        with suppress(OSError), process.stdin as stream:
            for message in iter(outbox.get, None):
                stream.write(json.dumps(message).encode() + b"\n")
                stream.flush()

    Thread(target=write, daemon=True).start()
    return outbox
