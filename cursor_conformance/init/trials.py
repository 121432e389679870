"""Plays one built-in scenario on a draft, just as a run would."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from fake_cursor_agent.interface import DocumentError, parsed

from ..errors import WrongUse
from ..inputs.hosts import Host, host_in
from ..inputs.scenarios import BUILT_IN, Scenario, load_scenario
from ..judge.transcript import Exchange, Transcript
from ..reports.results import ERROR, Result, new_result
from ..run.health import likely_cause
from ..run.runner import Runner
from ..run.suite import PLAIN_TURN
from .drafts import Draft

# On the host's clock, which stands still while the machine is busy.
DEADLINE = 20


class Unfit(WrongUse):
    """The draft is not a valid host file."""


@dataclass
class Trial:
    draft: Draft
    result: Result
    transcript: Transcript | None
    # Sentences on what the user can do about a failure.
    advice: list[str] = field(default_factory=list)

    @classmethod
    def refused(cls, draft: Draft, reason: str, advice: str) -> "Trial":
        """For a host on which no turn can be tried."""
        result = new_result((PLAIN_TURN, "print"), ERROR, "")
        result["reason"] = reason
        return cls(draft, result, None, [advice])

    @property
    def first(self) -> Exchange:
        return self.transcript.exchanges[0] if self.transcript else Exchange({})

    @property
    def has_reached_the_model(self) -> bool:
        broken = {finding["rule"] for finding in self.result["findings"]}
        return bool(self.first.attempts) and "prompt.delivered" not in broken

    @property
    def works(self) -> bool:
        return self.has_reached_the_model and self.first.ok and bool(self.first.success)

    @property
    def progress(self) -> tuple[bool, ...]:
        was_refused = any(call.exit_code for call in self.first.calls)
        steps = self.has_reached_the_model, was_refused, self.first.calls, self.first.answer
        return self.works, *map(bool, steps)

    @property
    def transport(self) -> str:
        return "acp" if self.first.attempts[-1].turn["format"] == "acp" else "print"

    def failure(self) -> str:
        lines = [f"tried: {json.dumps(self.draft['command'], ensure_ascii=False)}"]
        lines += [f"with its tool: {self.draft['tool']['name']}"] if "tool" in self.draft else []
        if self.transcript and not (self.first.ok and self.first.success):
            lines.append(f"likely cause: {likely_cause(self.transcript)}")
        lines += [self.result["reason"]] if "reason" in self.result else []
        # The finding about a host that has exited only quotes its stderr.
        if not ("stderr" in self.result and re.match(r"(the \w+ )?exited ", self.first.error)):
            lines += [f["message"] for f in self.result["findings"] if f["level"] == "must"][:1]
        if "stderr" in self.result:
            lines.append(f"its stderr: {self.result['stderr']}")
        return "\n".join([*("  " + line.replace("\n", "\n    ") for line in lines), *self.advice])


def host_of(draft: Draft) -> Host:
    try:
        return host_in(parsed("", json.dumps(draft).encode(), "host"), Path.cwd())
    except DocumentError as error:
        raise Unfit(str(error).partition(": ")[2]) from None


def built_in(name: str) -> Scenario:
    return load_scenario(BUILT_IN / f"{name}.yaml")


def play(draft: Draft, name: str = PLAIN_TURN, deadline: float = DEADLINE) -> Trial:
    host, scenario = host_of(draft), built_in(name)
    transport = next((t for t in host.transports if t in scenario.transports), host.transports[0])
    return Trial(draft, *Runner(host, None, None, False).run(name, scenario, transport, deadline))


def best_of(trials: Iterable[Trial]) -> Trial:
    """Stops at one whose prompt gets through. Failing that, the first that got furthest."""
    tried = []
    for trial in trials:
        tried.append(trial)
        if trial.has_reached_the_model:
            break
    return max(tried, key=lambda trial: trial.progress)
