"""Collects the scenarios below a conftest.py that imports these hooks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from fake_cursor_agent.documents import DocumentError

from .results import ERROR, FAILED, NOT_EXERCISED, PASSED, Result, exit_status
from .scenarios import is_scenario_file
from .suite import Case, Suite
from .summary import details, summary

__all__ = ["pytest_addoption", "pytest_collect_file", "pytest_configure"]

SUITE = pytest.StashKey[Suite]()
RESULT_PROPERTY = "cursor-conformance"


def pytest_addoption(parser: pytest.Parser) -> None:
    option = parser.getgroup("cursor-conformance").addoption
    option("--host", type=Path, metavar="FILE", help="the host file (default: reference backend)")
    option("--only", action="append", default=[], metavar="GLOB", help="scenario ids to run")
    option(
        "--report-dir", type=Path, default=Path("reports"), metavar="DIR", help="for report.json"
    )
    option("--cli-version", metavar="V", help="the version that the fake plays")
    option("--keep", action="store_true", help="keep each scenario's scratch folder")


def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    try:
        suite = Suite(option.host, option.only, option.report_dir, option.cli_version, option.keep)
    except DocumentError as error:
        pytest.exit(str(error), returncode=2)
    config.stash[SUITE] = suite
    # Under xdist the workers run scenarios, and only the controller reports.
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(suite))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return ScenarioFile.from_parent(parent, path=file_path) if is_scenario_file(file_path) else None


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        folder = next(path for path in self.path.parents if (path / "conftest.py").exists())
        for case in self.config.stash[SUITE].cases(self.path, folder):
            yield ScenarioItem.from_parent(self, name=f"{case.id}[{case.transport}]", case=case)


class ScenarioItem(pytest.Item):
    def __init__(self, *, case: Case, **node: Any) -> None:
        super().__init__(**node)
        self._case = case

    def runtest(self) -> None:
        result = self.config.stash[SUITE].run(self._case)
        self.user_properties.append((RESULT_PROPERTY, result))
        if result["status"] in (FAILED, ERROR):
            pytest.fail(details(result), pytrace=False)
        if result["status"] != PASSED:
            pytest.skip(f"{result['status']}: {result.get('reason', 'see below')}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Reporter:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._results: list[Result] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        properties: dict[str, Any] = dict(report.user_properties)
        if report.when == "call" and RESULT_PROPERTY in properties:
            self._results.append(properties[RESULT_PROPERTY])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._results:
            self._suite.write_report(self._results)
            session.exitstatus = max(session.exitstatus, exit_status(self._results))
        elif (
            session.config.option.only and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED
        ):
            pytest.exit(
                f"no scenario matches {', '.join(session.config.option.only)}", returncode=2
            )

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._results:
            terminalreporter.section(self._suite.describe())
            terminalreporter.line(summary(self._results, (NOT_EXERCISED,)))
            terminalreporter.line(f"report: {self._suite.report_path}")
