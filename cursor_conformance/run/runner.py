"""Runs one scenario against a host, in a scratch folder, and stores its transcript."""

import json
import os
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fake_cursor_agent.interface import NAMES, Redactor, replace_file, with_texts

from ..inputs.hosts import Host
from ..inputs.scenarios import Scenario
from ..judge.transcript import Transcript
from ..judge.verdict import judge
from ..limits import LONGEST_STORED_TEXT, PastLimit
from ..reports.results import ERROR, LEFT_OUT, NOT_APPLICABLE, PASSED, Result, new_result
from ..terminal import cut, shortened, without_colour
from .censor import Censor
from .conversation import Conversation
from .doors import StartError, open_door
from .machine import UnfitMachine, check_fake, check_machine
from .replies import for_each_reply, merged, never_came_up
from .scratch import PREFIX, Scratch, temporary_folder

# Linux refuses an argument of 128 KiB, and a host adds some text of its own.
LONGEST_ARGUMENT = 120_000
SHOWN_STDERR = 1500
ENCODE = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Runner:
    """Live mode overrides `new_scratch`, `new_redactor`, `censor_kept` and `judge`."""

    host: Host
    # With none, no transcript is stored.
    report_dir: Path | None
    cli_version: str | None
    keep: bool
    plays_slow: bool = field(default=False, kw_only=True)

    def run(
        self, name: str, scenario: Scenario, transport: str, deadline: float
    ) -> tuple[Result, Transcript | None]:
        first, *others = (replace(self, host=host) for host in for_each_reply(self.host, scenario))
        played = first._run_once(name, scenario, transport, deadline)
        for other in () if never_came_up(played[1]) else others:
            played = merged(played, other._run_once(name, scenario, transport, deadline))
        return played

    def unreported(self, scenario: Scenario, transport: str, deadline: float) -> Transcript | None:
        """Plays it only to learn something about the host."""
        return replace(self, report_dir=None, keep=False).run("", scenario, transport, deadline)[1]

    def _run_once(
        self, name: str, scenario: Scenario, transport: str, deadline: float
    ) -> tuple[Result, Transcript | None]:
        result = new_result((name, transport), ERROR, scenario.document.name)
        result["title"] = scenario.data["title"]
        if scenario.needs:
            result["needs"] = sorted(scenario.needs)
        if reason := self.why_not_applicable(scenario, transport):
            result.update({"status": NOT_APPLICABLE, "reason": reason})
            if transport in scenario.transports and scenario.needs - self.host.features:
                result["missing"] = sorted(scenario.needs - self.host.features)
            return result, None
        started = time.monotonic()
        try:
            with ExitStack() as stack:
                if self.keep:
                    result["kept"] = os.path.realpath(tempfile.mkdtemp(prefix=PREFIX))
                root = Path(result["kept"]) if self.keep else temporary_folder(stack)
                check_machine(root)
                scratch = self.new_scratch(root, scenario, stack)
                return result, self._play(scratch, transport, deadline, result)
        except (OSError, PastLimit, UnfitMachine) as error:
            result.update({"status": ERROR, "findings": [], "reason": str(error)})
            return result, None
        finally:
            result["duration_ms"] = round((time.monotonic() - started) * 1000)

    def new_scratch(self, root: Path, scenario: Scenario, servers: ExitStack) -> Scratch:
        return Scratch(root, scenario, self.cli_version, servers)

    def new_redactor(self, env: dict[str, str]) -> Redactor:
        return Redactor(env)

    def censor_kept(self, scratch: Scratch, censor: Censor) -> None:
        censor.folder(scratch.root, scratch.fake.log.path, scratch.fake.records())

    def judge(self, scenario: Scenario, transcript: Transcript, result: Result) -> None:
        result["status"], result["findings"], reason = judge(scenario, transcript)
        if reason:
            result["reason"] = reason

    def why_not_applicable(self, scenario: Scenario, transport: str) -> str:
        if transport not in scenario.transports:
            return f"does not run over {transport}"
        if missing := scenario.needs - self.host.features:
            return f"needs {', '.join(sorted(missing))}"
        if reason := self.host.by_design.rules_out(scenario):
            return reason
        program, cli = self.host.command[0], scenario.data.get("cli", {})
        is_on_path = program in cli.get("names", NAMES) and cli.get("on_path", True)
        is_on_path &= not any(turn.get("without_cli") for turn in scenario.turns)
        if program in NAMES and not is_on_path:
            return f"the host's command is {program}, which this scenario does not put on PATH"
        prompts = [] if self.host.stays_up else [t["prompt"] for t in scenario.filled().turns]
        if any(len(prompt.encode()) > LONGEST_ARGUMENT or "\0" in prompt for prompt in prompts):
            return "its prompt does not fit in an argument"
        return LEFT_OUT if scenario.data.get("slow") and not self.plays_slow else ""

    def _play(
        self, scratch: Scratch, transport: str, deadline: float, result: Result
    ) -> Transcript | None:
        door = open_door(self.host, scratch, transport, deadline)
        redactor = self.new_redactor(door.env)
        for words in (self.host.command, self.host.setup, self.host.teardown):
            redactor.argv(words)
        censor = Censor(redactor)

        def fit_to_show(text: str) -> str:
            return censor.text(text.replace(str(scratch.root), "$WORK"))

        try:
            transcript = Conversation(scratch, door).play()
            records = censor.records(transcript.records)
        except StartError as error:
            result["reason"] = shortened(fit_to_show(str(error)))
            return None
        finally:
            if self.keep:
                self.censor_kept(scratch, censor)
        check_machine(scratch.root)  # The disk may have filled meanwhile.
        self.judge(scratch.scenario, transcript, result)
        if result["findings"] and not any("call" in record for record in records):
            check_fake(scratch.fake.path, door.env)
        for finding in result["findings"]:
            finding["message"] = shortened(fit_to_show(finding["message"]))
        if "reason" in result:
            result["reason"] = fit_to_show(result["reason"])
        stderr = "".join(record["text"] for record in records if record["type"] == "host-stderr")
        if stderr and (result["findings"] or result["status"] != PASSED):
            result["stderr"] = cut(without_colour(fit_to_show(stderr)), SHOWN_STDERR)
        transcript.records = records  # Whoever reads them from here on may quote them.
        if not self.report_dir:
            return transcript
        play = f"{transport}.plain" if self.host.replies == ("plain",) else transport
        result["transcript"] = f"transcripts/{result['scenario']}.{play}.jsonl"
        lines = "".join(f"{_line(record)}\n" for record in records)
        path = self.report_dir / result["transcript"]
        replace_file(path, lines.replace(str(scratch.root), "$WORK"))
        return transcript


def _line(record: dict[str, Any]) -> str:
    line = ENCODE(record)
    if len(line) <= LONGEST_STORED_TEXT:
        return line
    return ENCODE(with_texts(record, lambda text: cut(text, LONGEST_STORED_TEXT)))
