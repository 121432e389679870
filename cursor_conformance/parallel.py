"""Runs a suite's cases for the command, several at once if asked."""

import signal
import sys
from collections.abc import Iterator
from multiprocessing import Pool

from .results import Result
from .suite import Case, Suite


def run_cases(suite: Suite, cases: list[Case], workers: int) -> Iterator[Result]:
    if workers == 1:
        yield from map(suite.run, cases)
        return
    for transport in {case.transport for case in cases}:
        suite.health(transport)  # Once, rather than in each worker.
    # Leaving the pool early sends SIGTERM to its workers, which then unwind and clean up.
    with Pool(workers, initializer=_exit_on_sigterm) as pool:
        yield from pool.imap_unordered(suite.run, cases)
        pool.close()
        pool.join()


def _exit_on_sigterm() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
