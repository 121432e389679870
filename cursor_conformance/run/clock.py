"""The clock that a host's deadlines run on, so that a busy machine does not look like a hang."""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from .cores import give_core_back
from .processes import HostProcess

SHORTEST_PAUSE, LONGEST_PAUSE = 0.005, 0.1
# Most turns are over before the first look at the host's processes.
LOOK_SECONDS = 0.5
# A longer gap between two looks means that the harness itself was held up.
LONGEST_GAP = 1
# However busy the machine is, the clock keeps this much of its speed, so every wait ends.
SLOWEST = 0.1
# A host that uses less of a core than this is only waiting.
IDLE_SHARE = 0.1


def pause_after(waited: float) -> float:
    """How long to sleep before looking again. A long wait costs almost no CPU."""
    return min(max(waited / 20, SHORTEST_PAUSE), LONGEST_PAUSE)


class HostClock:
    """It runs while the host works or sleeps, and all but stops while it queues for a core."""

    def __init__(self, processes: Callable[[], list[psutil.Process]]) -> None:
        self._processes = processes
        self._looked = time.monotonic()
        # For how long none of them has used or wanted a core.
        self.idle_seconds = 0.0
        self._lost = 0.0
        self._cpu: dict[int, float] = {}

    def now(self) -> float:
        """In seconds. Whoever waits must ask at least every `LONGEST_PAUSE`."""
        wall = time.monotonic()
        if (gap := wall - self._looked) >= LOOK_SECONDS:
            self._looked = wall
            self._lost += gap - max(min(self._had(gap), gap, LONGEST_GAP), gap * SLOWEST)
        return wall - self._lost

    def wait(
        self, is_over: Callable[[], bool], seconds: float, sleep: Callable[[float], object]
    ) -> bool:
        """Gives whether it was over in time. `sleep` may end early, as an event's `wait` does."""
        began = self.now()
        while not is_over():
            if (waited := self.now() - began) >= seconds:
                return is_over()
            sleep(pause_after(waited))
        return True

    def wait_for(self, process: HostProcess, seconds: float) -> bool:
        return self.wait(process.ended.is_set, seconds, process.ended.wait)

    def _had(self, gap: float) -> float:
        """How much of the time since the last look was the host's to use."""
        before, self._cpu, wants_a_core = self._cpu, {}, False
        for process in self._processes():
            with suppress(psutil.Error):
                self._cpu[process.pid] = sum(process.cpu_times()[:4])
                wants_a_core = wants_a_core or _is_ready_to_run(process)
        used = sum(cpu - before.get(pid, 0) for pid, cpu in self._cpu.items())
        self.idle_seconds = 0 if wants_a_core or used else self.idle_seconds + gap
        if wants_a_core:
            return used
        if used < gap * IDLE_SHARE:  # One that only pauses between its steps needs its core again.
            give_core_back()
        return gap


def _is_ready_to_run(process: psutil.Process) -> bool:
    # Linux gives a status to each thread, and a process has that of its first.
    has_many = psutil.LINUX and process.num_threads() > 1
    parts = (psutil.Process(thread.id) for thread in process.threads()) if has_many else [process]
    return any(part.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) for part in parts)
