"""How many workers a run gets when `-n` does not say, and the order in which they take cases."""

import time
from contextlib import ExitStack

import click

from ..inputs.features import request_in
from ..inputs.scenarios import load_scenario
from ..limits import PastLimit
from .cases import Case
from .cores import core_count
from .doors import StartError, open_door
from .health import diagnosis
from .scratch import Scratch, temporary_folder
from .suite import PLAIN_FILE, Suite

# Beyond one for each core. They go on with the run while others wait for a host that hangs.
SPARE_WORKERS = 8
ONE_AT_A_TIME = (
    "The host fails while another copy of it is at work, so scenarios run one at a time. "
    "To skip this check, put 'parallel: false' in the host file."
)


def default_workers(suite: Suite, cases: list[Case]) -> int:
    played = [case for case in cases if suite.seconds(case)]
    # xdist gives each worker two cases to begin with.
    workers = min(core_count() + SPARE_WORKERS, (len(played) + 1) // 2)
    if workers < 2 or suite.options.live or not suite.host.parallel:
        return 1
    if not (healthy := [c.transport for c in played if suite.health(c.transport).is_healthy]):
        return 1
    if not _runs_twice_at_once(suite, healthy[0]):
        click.echo(ONE_AT_A_TIME)
        return 1
    return workers


def longest_first(suite: Suite, cases: list[Case], workers: int) -> list[Case]:
    """A worker's first two cases are neighbours, so each long one gets a short one for company."""
    ordered = sorted(cases, key=suite.seconds, reverse=True)
    if len(ordered) < 2 * workers:  # Then xdist deals them one by one.
        return ordered
    pairs = zip(ordered[:workers], reversed(ordered), strict=False)
    return [case for pair in pairs for case in pair] + ordered[workers:-workers]


def _runs_twice_at_once(suite: Suite, transport: str) -> bool:
    """Plays a plain turn while another copy of the host is in the middle of one."""
    plain, deadline = load_scenario(PLAIN_FILE), suite.health(transport).deadline
    with ExitStack() as stack:
        scratch = Scratch(temporary_folder(stack), plain, suite.options.cli_version, stack)
        door = open_door(suite.host, scratch, transport, deadline)
        stack.callback(scratch.fake.stop)
        stack.callback(door.kill)
        [turn] = scratch.scenario.turns
        scratch.script(turn | {"steps": [["hang", None]]})
        try:
            if door.set_up():
                return False
            door.send(request_in(turn))
            door.clock.wait(lambda: bool(scratch.fake.turns()), deadline, time.sleep)
            transcript = suite.runner.unreported(plain, transport, deadline)
            was_stopped = (door.receive(0) or {}).get("type") == "done"
        except (StartError, PastLimit):
            return False
    if was_stopped or not transcript:
        return False
    return not diagnosis(transcript) or transcript.exchanges[0].missed_the_exit  # That is chance.
