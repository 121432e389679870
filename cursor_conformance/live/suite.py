"""A run on the user's own CLI: what is checked first, what it may spend, and when it stops."""

import json
import shlex
from contextlib import suppress
from pathlib import Path

from fake_cursor_agent.interface import DocumentError

from ..inputs.hosts import REFERENCE_HOST, load_host
from ..inputs.scenarios import Scenario, is_same_as_built_in, load_scenario, scenario_id
from ..real_cli import selection
from ..real_cli.account import find_credential
from ..real_cli.finding import find_cli
from ..real_cli.guarded_scratch import Allowance
from ..real_cli.runner import RealRunner, unplayed
from ..real_cli.scratch_cli import TURN_SECONDS, CliTrouble, scratch_cli
from ..reports.results import NOT_APPLICABLE, NOT_EXERCISED, Result
from ..run.cases import Case
from ..run.options import Options
from ..run.replies import for_each_reply
from ..run.suite import PLAIN_FILE, PLAIN_TURN, Suite
from . import cli_checks
from .cli_checks import OWNED, OWNED_FILE, TERMINAL, USAGE

DEFAULT_CAP = 30


class LiveSuite(Suite):
    """Raises `CliTrouble` before anything is spent if the CLI or the login will not do."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._cli = find_cli(options.cli)
        self._credential = find_credential()
        with scratch_cli(self._cli.command, self._credential) as cli:
            models = cli.models("models").names
        if options.model and (options.model not in models or "model" not in self.host.features):
            offered = ", ".join(models)
            raise CliTrouble(
                f"--model needs a host with the feature 'model', and one of these ids: {offered}"
            )
        cap, model = options.max_turns or DEFAULT_CAP, options.model or "auto"
        self._allowance = Allowance(self._cli, self._credential, cap, model, options.report_dir)
        self._model = model if "model" in self.host.features else None
        self.runner: RealRunner = RealRunner(
            self.host,
            options.report_dir,
            None,
            options.keep,
            self._allowance,
            self._model,
            plays_slow=True,
        )
        self.cli = {"version": self._cli.version, "real": self._cli.is_real}
        # Those on which some turn will be taken.
        self._transports: list[str] = []

    def describe(self) -> str:
        kind = "the real CLI" if self._cli.is_real else "a stand-in (the fake CLI)"
        return f"{self.host.name}, live against {kind} {self._cli.version}"

    def _account(self) -> str:
        with scratch_cli(self._cli.command, self._credential) as cli:
            status = cli.run("status", "--format", "json", place=cli.place(signed_in=True))
        with suppress(ValueError, LookupError, TypeError):
            return f"{json.loads(status.stdout)['userInfo']['email']}, by {self._credential.source}"
        return f"whoever owns {self._credential.source}"

    def announce(self, cases: list[Case]) -> str:
        playable = [
            (c, c.scenario)
            for c in cases
            if isinstance(c.scenario, Scenario) and not self._why_not(c)
        ]
        own = [(c, s) for c, s in playable if c.id not in (PLAIN_TURN, USAGE)]
        first_turns = {case.transport for case, _ in playable if not case.id.startswith("cli/")}
        self._transports = list(dict.fromkeys(c.transport for c, _ in playable if c.id != USAGE))
        canaries = len(self._transports)
        turns = len(first_turns) * len(for_each_reply(self.host, load_scenario(PLAIN_FILE)))
        for case, scenario in own:
            plays = 1 if case.id == TERMINAL else len(for_each_reply(self.host, scenario))
            turns += plays * len(scenario.turns)
        turns = turns * self.options.repeat + canaries
        if turns > self._allowance.cap:
            raise CliTrouble(f"this run needs {turns} turns; allow them with --max-turns {turns}")
        models = (
            " and ".join(dict.fromkeys([self._model, "auto"]))
            if self._model
            else "the host's own choice"
        )
        listed = "".join(f"\n    {case.id}[{case.transport}]" for case, _ in playable)
        plan = f"\n  plays{listed}\nThis was a dry run, so nothing was spent."
        return (
            f"{self.describe()}\n"
            f"  CLI      {self._cli.path}\n"
            f"  account  {self._account()}\n"
            f"  model    {models}\n"
            f"  turns    {turns}, and with retries at most {self._allowance.cap}\n"
            f"  guard    {canaries} of those turns will first check that the CLI obeys it"
            f"{plan if self.options.dry_run else ''}"
        )

    def cases(self, path: Path, folder: Path) -> list[Case]:
        cases = super().cases(path, folder)
        if is_same_as_built_in(path, folder) and not (self.options.all or self.options.only):
            cases = [case for case in cases if case.id in selection.SMOKE]
        if is_same_as_built_in(path, folder) and scenario_id(path, folder) == PLAIN_TURN:
            names = filter(self.is_selected, (TERMINAL, USAGE))
            cases += [Case(name, "print", folder, path, load_scenario(path)) for name in names]
            if self.host.command == load_host(REFERENCE_HOST).command and self.is_selected(OWNED):
                cases.append(Case(OWNED, "print", folder, path, load_scenario(OWNED_FILE)))
        return cases

    def _why_not(self, case: Case) -> str:
        if isinstance(case.scenario, DocumentError) or case.id in (TERMINAL, USAGE):
            return ""
        reason = self.runner.why_not_applicable(case.scenario, case.transport)
        return reason or selection.why_not_live(case.scenario, {"auto", self._allowance.model})

    def run(self, case: Case) -> Result:
        if isinstance(case.scenario, DocumentError):
            return super().run(case)
        reason = self._why_not(case)
        # The plain turn may be what stopped the run, and its error must stay in the report.
        is_played = case.id == PLAIN_TURN and case.transport in self._healths
        if reason or (self._allowance.stopped and not is_played):
            status = NOT_APPLICABLE if reason else NOT_EXERCISED
            return unplayed(case.key, case.scenario, status, reason or self._allowance.stopped)
        if case.id == USAGE:
            return cli_checks.pinned_usage(self._cli, self._credential, case.transport)
        for transport in self._transports:
            self._allowance.prove_guard(transport)
        if case.id == TERMINAL:
            return cli_checks.under_a_terminal(self.runner, case.scenario, TURN_SECONDS)
        if case.id == OWNED:
            return cli_checks.in_an_owned_workspace(self.runner, case.scenario, TURN_SECONDS)
        return super().run(case)

    def deadline(self, healthy_ms: int | None) -> float:
        return self.host.deadline or TURN_SECONDS

    def rerun_command(self, name: str, folders: list[str]) -> str:
        words = ["--live"]
        for flag, value in (("--cli", self.options.cli), ("--model", self.options.model)):
            words += [flag, str(value)] if value else []
        return f"{super().rerun_command(name, folders)} {shlex.join(words)}"
