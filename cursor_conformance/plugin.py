"""Collects the scenarios below a conftest.py that imports these hooks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from fake_cursor_agent.documents import DocumentError

from .options import FLAGS, WrongUse, from_values
from .results import ERROR, FAILED, NOT_EXERCISED, PASSED, Result, exit_status
from .scenarios import is_scenario_file
from .suite import Case, Suite, open_suite
from .summary import details, summary
from .terminal import printable

__all__ = ["pytest_addoption", "pytest_collect_file", "pytest_configure"]

SUITE = pytest.StashKey[Suite]()
RESULT_PROPERTY = "cursor-conformance"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("cursor-conformance").addoption
    for flag, (placeholder, about) in FLAGS.items():
        if placeholder is None:
            add(flag, action="store_true", help=about)
        else:
            add(
                flag,
                action="append" if placeholder == "GLOB" else "store",
                metavar=placeholder,
                help=about,
            )


def pytest_configure(config: pytest.Config) -> None:
    # Under xdist even one worker is too many for a live run, which counts its turns here.
    workers = "xdist" if getattr(config.option, "numprocesses", None) else None
    try:
        suite = open_suite(from_values(vars(config.option), workers))
    except (DocumentError, WrongUse) as error:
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
        self.case = case

    def runtest(self) -> None:
        result = self.config.stash[SUITE].run(self.case)
        self.user_properties.append((RESULT_PROPERTY, result))
        if result["scenario"] != self.case.id:
            pytest.skip("the host cannot do one plain turn")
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
        self._failures = 0

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        cases = [item.case for item in session.items if isinstance(item, ScenarioItem)]
        try:
            announcement = printable(self._suite.announce(cases))
        except WrongUse as error:
            pytest.exit(str(error), returncode=2)
        if terminal := session.config.pluginmanager.get_plugin("terminalreporter"):
            terminal.write_line(announcement)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        properties: dict[str, Any] = dict(report.user_properties)
        if report.when == "call" and RESULT_PROPERTY in properties:
            self._results.append(properties[RESULT_PROPERTY])
            self._failures += report.failed

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._results:
            self._results = self._suite.finish(self._results)
            if self._suite.options.write_baseline and session.testsfailed == self._failures:
                session.exitstatus = pytest.ExitCode.OK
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
            terminalreporter.line(summary(self._results, (FAILED, NOT_EXERCISED)))
            terminalreporter.line(f"report: {self._suite.report_path.with_suffix('.html')}")
