"""Runs one scenario with the real CLI behind the pass-through."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from fake_cursor_agent.interface import Redactor

from ..inputs.scenarios import Scenario
from ..judge.transcript import Transcript
from ..reports.results import ERROR, NOT_EXERCISED, Key, Result, new_result
from ..run.censor import Censor
from ..run.runner import Runner
from ..run.scratch import Scratch
from . import blame, selection
from .canary import TRIES
from .credential import cli_variables, removing_credentials
from .guarded_scratch import Allowance, GuardedScratch


def unplayed(key: Key, scenario: Scenario, status: str, reason: str) -> Result:
    result = new_result(key, status, scenario.document.name)
    result.update({"title": scenario.data["title"], "reason": reason})
    return result


@dataclass(frozen=True)
class RealRunner(Runner):
    """Tries again what was up to the model. Once `allowance.stopped`, every result is an error."""

    allowance: Allowance
    # For the turns that name none, if the host takes a model.
    model: str | None = None

    def run(
        self, name: str, scenario: Scenario, transport: str, deadline: float
    ) -> tuple[Result, Transcript | None]:
        scenario = selection.for_a_real_model(scenario, self.model)
        if not self.why_not_applicable(scenario, transport):
            self.allowance.prove_guard(transport)
        if self.allowance.stopped:
            return unplayed((name, transport), scenario, ERROR, self.allowance.stopped), None
        for _ in range(TRIES):
            result, transcript = super().run(name, scenario, transport, deadline)
            if refusal := transcript and blame.account_refusal(
                "\n".join(blame.complaints(transcript))
            ):
                self.allowance.stop(refusal)
            if stopped := self.allowance.stopped:
                result.update({"status": ERROR, "findings": [], "reason": stopped})
                return result, None
            if not (transcript and blame.may_go_better(scenario, transcript, result)):
                break
        return result, transcript

    def new_scratch(self, root: Path, scenario: Scenario, servers: ExitStack) -> Scratch:
        return GuardedScratch(root, scenario, servers, self.allowance)

    def new_redactor(self, env: dict[str, str]) -> Redactor:
        return Redactor(env | cli_variables(self.allowance.credential))

    def censor_kept(self, scratch: Scratch, censor: Censor) -> None:
        with removing_credentials(scratch.root, self.allowance.credential):
            super().censor_kept(scratch, censor)

    def judge(self, scenario: Scenario, transcript: Transcript, result: Result) -> None:
        transcript.is_live = True
        super().judge(scenario, transcript, result)
        expected = blame.expectations(result)
        if reason := blame.why_not_exercised(scenario, transcript):
            # What the rules found still stands, and a skipped step excuses no failed turn.
            excused = [finding for finding in expected if finding["rule"] != "expect.ok"]
            result["findings"] = [f for f in result["findings"] if f not in excused]
            if all(finding["level"] != "must" for finding in result["findings"]):
                result.update({"status": NOT_EXERCISED, "reason": reason})
        elif blame.is_the_clis_fault(scenario, transcript):
            for finding in expected:
                finding.update({"party": "cli", "fix": "the host did its part; see the transcript"})
