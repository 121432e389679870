"""Runs a host on the baseline, to see what it uses, and on the new CLI, to see that it works."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fake_cursor_agent.interface import DocumentError, group_calls, load_profile

from ..inputs.scenarios import BUILT_IN, Scenario, load_scenario
from ..judge.attempts import json_objects
from ..real_cli.account import find_credential
from ..real_cli.canary import TRIES
from ..real_cli.finding import RealCli
from ..real_cli.guarded_scratch import Allowance
from ..real_cli.runner import RealRunner
from ..real_cli.scratch_cli import CliTrouble
from ..reports.results import ERROR, NOT_EXERCISED, PASSED, Result
from ..run.options import Options
from ..run.replies import for_each_reply
from ..run.session import run_cases
from ..run.suite import PLAIN_FILE, Suite
from . import uses
from .changes import BREAKING, UNOBSERVED, Change
from .host_use import uses_in
from .notes import ACCOUNT_TROUBLE
from .turns.plan import SCENARIOS


class HostRun:
    def __init__(self, host: Path, baseline: str, only: tuple[str, ...]) -> None:
        """Finds what is wrong with its arguments or the host, and spends nothing."""
        self._options = Options(host=host, only=only, cli_version=baseline)
        self._profile = load_profile(baseline)
        suite = Suite(self._options)
        suite.runner = replace(suite.runner, report_dir=None)
        self._cases, self.host = suite.find((BUILT_IN,)), suite.host
        self._trials = {each: _trial(suite, each) for each in suite.host.transports}
        self.turns = sum(len(for_each_reply(self.host, each)) for each in self._trials.values())

    def on_new_cli(
        self, cli: RealCli, model: str | None, proven: dict[str, bool]
    ) -> Iterator[Change]:
        """The guard is proved first wherever the recording has not `proven` it."""
        host = replace(self.host, default_model=model or self.host.default_model)
        seconds = host.deadline or cli.turn_seconds
        for transport, scenario in self._trials.items():
            # A host may try a turn again by itself.
            allowance = Allowance(cli, find_credential(), 2 * TRIES, model or "auto", proven=proven)
            chosen = allowance.model if "model" in host.features else None
            runner = RealRunner(host, None, None, False, allowance, chosen)
            result, _ = runner.run("host", scenario, transport, seconds)
            if re.search(ACCOUNT_TROUBLE, allowance.stopped):
                raise CliTrouble(allowance.stopped)
            # The CLI's own rules have been judged already, where new events are only additive.
            harms = [
                finding["message"]
                for finding in result["findings"]
                if finding["level"] == "must" and not finding["rule"].startswith("events.")
            ]
            subject = f"the host over {transport}: does a turn"
            if harms or result["status"] == ERROR:
                detail = f"does not hold: {harms[0] if harms else result.get('reason')}"
                yield Change(BREAKING, subject, detail, uses.ANY)
            elif result["status"] == NOT_EXERCISED:
                yield Change(UNOBSERVED, subject, result["reason"], uses.ANY, was_skipped=True)

    def observe(self, workers: int) -> set[uses.Use]:
        seen = {uses.USAGE} if "plan_usage" in self.host.features else set()
        with tempfile.TemporaryDirectory() as folder:
            suite = Suite(replace(self._options, report_dir=Path(folder)))
            results: list[Result] = []
            run_cases(suite, self._cases, workers, results.append)
            for result in (result for result in results if result["status"] == ERROR):
                raise DocumentError(
                    f"{result['scenario']} could not be run: {result.get('reason')}"
                )
            for path in Path(folder).rglob("*.jsonl"):
                records = [r for r in json_objects(path.read_text("utf-8")) if "call" in r]
                seen.update(uses_in(group_calls(records), self._profile))
        return seen


def _trial(suite: Suite, transport: str) -> Scenario:
    """The scenario to hold the host to. One that cannot be run would seem touched by nothing."""
    if not (health := suite.health(transport)).is_healthy:
        raise DocumentError(f"the host fails on the baseline: {health.plain_turn.get('reason')}")
    with_a_tool = load_scenario(SCENARIOS / "host.yaml")
    result, _ = suite.play("host", with_a_tool, transport, health.deadline)
    return with_a_tool if result["status"] == PASSED else load_scenario(PLAIN_FILE)
