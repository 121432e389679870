"""One run of scenarios against a host: what is selected, how each runs, and what is written."""

import json
import shlex
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from fake_cursor_agent.documents import DocumentError
from fake_cursor_agent.installation import NAMES
from fake_cursor_agent.profiles import load_profile
from fake_cursor_agent.runtime.encoding import compact, replace_file
from fake_cursor_agent.runtime.redaction import Redactor

from . import verdict
from .conversation import Conversation
from .doors import StartError, open_door
from .hosts import REFERENCE_HOST, load_host
from .results import ERROR, NOT_APPLICABLE, Result
from .scenarios import BUILT_IN, Scenario, is_scenario_file, load_scenario, scenario_id
from .scratch import Scratch
from .terminal import shortened

REPORT_FORMAT = 1
# Linux refuses an argument of 128 KiB, and a host adds some text of its own.
LONGEST_ARGUMENT = 120_000


@dataclass(frozen=True)
class Case:
    """A scenario on one transport. For a broken file, the error stands in for the scenario."""

    id: str
    transport: str
    folder: Path
    path: Path
    scenario: Scenario | DocumentError


class Suite:
    def __init__(
        self,
        host_file: Path | None,
        only: list[str],
        report_dir: Path,
        cli_version: str | None,
        keep: bool,
    ) -> None:
        self.host = load_host(host_file or REFERENCE_HOST)
        self.report_path = report_dir / "report.json"
        self._host_file = host_file
        self._only = only
        self._cli_version = cli_version
        self._played_version = load_profile(cli_version)["version"]
        self._keep = keep

    def find(self, places: tuple[Path, ...]) -> list[Case]:
        """The cases in these folders and files."""
        found: dict[tuple[str, str], Case] = {}
        for place in places:
            folder, paths = (
                (place, sorted(place.rglob("*"))) if place.is_dir() else (place.parent, [place])
            )
            for case in (case for path in paths for case in self.cases(path, folder)):
                first = found.setdefault((case.id, case.transport), case)
                if first.path.resolve() != case.path.resolve():
                    raise DocumentError(f"{first.path} and {case.path} share the id '{case.id}'")
        return list(found.values())

    def cases(self, path: Path, folder: Path) -> list[Case]:
        if not is_scenario_file(path) or (
            self._host_file and path.resolve() == self._host_file.resolve()
        ):
            return []
        name = scenario_id(path, folder)
        globs = [form for glob in self._only for form in (glob, f"{glob.rstrip('/')}/*")]
        if globs and name not in globs and not any(fnmatchcase(name, glob) for glob in globs):
            return []
        offered = self.host.transports
        try:
            scenario = load_scenario(path)
        except DocumentError as error:
            return [Case(name, offered[0], folder, path, error)]
        shared = [transport for transport in offered if transport in scenario.transports]
        shared = shared if scenario.is_about_a_transport else shared[:1]
        return [
            Case(name, transport, folder, path, scenario) for transport in shared or offered[:1]
        ]

    def run(self, case: Case) -> Result:
        result = Result(
            scenario=case.id,
            transport=case.transport,
            status=ERROR,
            findings=[],
            file=str(case.path),
        )
        if isinstance(case.scenario, DocumentError):
            result["reason"] = str(case.scenario)
            return result
        result.update({"file": case.scenario.document.name, "title": case.scenario.data["title"]})
        if reason := self._why_not_applicable(case.scenario, case.transport):
            result.update({"status": NOT_APPLICABLE, "reason": reason})
            return result
        root = Path(tempfile.mkdtemp(prefix="cursor-conformance-")).resolve()
        try:
            with ExitStack() as servers:
                self._play(case, Scratch(root, case.scenario, self._cli_version, servers), result)
        except OSError as error:
            result.update({"status": ERROR, "reason": str(error)})
        finally:
            if self._keep:
                result["kept"] = str(root)
            else:
                shutil.rmtree(root, ignore_errors=True)
        result["rerun"] = self._rerun_command(case)
        return result

    def _why_not_applicable(self, scenario: Scenario, transport: str) -> str:
        if transport not in scenario.transports:
            return f"does not run over {transport}"
        if missing := scenario.needs - self.host.features:
            return f"needs {', '.join(sorted(missing))}"
        program = self.host.command[0]
        cli = scenario.data.get("cli", {})
        if program in NAMES and not (
            program in cli.get("names", NAMES) and cli.get("on_path", True)
        ):
            return f"the host's command is {program}, which this scenario does not put on PATH"
        turns = [] if self.host.has_driver else scenario.filled().turns
        if any(len(t["prompt"].encode()) > LONGEST_ARGUMENT or "\0" in t["prompt"] for t in turns):
            return "its prompt does not fit in an argument"
        return ""

    def _play(self, case: Case, scratch: Scratch, result: Result) -> None:
        door = open_door(self.host, scratch, case.transport)
        redactor = Redactor(door.env)

        def fit_to_store(text: str) -> str:
            return redactor.text(text).replace(str(scratch.root), "$WORK")

        try:
            transcript = Conversation(scratch, door, redactor).play()
        except StartError as error:
            result["reason"] = shortened(fit_to_store(str(error)))
            return
        result["status"], result["findings"] = verdict.judge(scratch.scenario, transcript)
        for finding in result["findings"]:
            finding["message"] = shortened(fit_to_store(finding["message"]))
        result["transcript"] = f"transcripts/{case.id}.{case.transport}.jsonl"
        lines = "".join(f"{compact(record)}\n" for record in transcript.records)
        path = self.report_path.absolute().parent / result["transcript"]
        replace_file(str(path), lines.replace(str(scratch.root), "$WORK"))

    def _rerun_command(self, case: Case) -> str:
        words = ["cursor-conformance", "run"]
        if not case.path.resolve().is_relative_to(BUILT_IN):
            words.append(str(case.folder))
        if self._host_file:
            words += ["--host", str(self._host_file)]
        if self._cli_version:
            words += ["--cli-version", self._cli_version]
        return shlex.join([*words, "--only", case.id, "--keep"])

    def write_report(self, results: list[Result]) -> None:
        report = {
            "format": REPORT_FORMAT,
            "host": self.host.name,
            "cli": {"version": self._played_version, "real": False},
            "results": sorted(
                results, key=lambda result: (result["scenario"], result["transport"])
            ),
        }
        replace_file(str(self.report_path.absolute()), json.dumps(report, indent=2) + "\n")

    def describe(self) -> str:
        return f"{self.host.name} against the fake CLI {self._played_version}"
