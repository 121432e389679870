"""The `cursor-conformance` command. Each subcommand imports what it needs, to start quickly."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fake_cursor_agent.command import Trouble

from .results import ERROR, FAILED, NOT_EXERCISED, PASSED, Result, exit_status
from .terminal import printable

if TYPE_CHECKING:
    from .suite import Case, Suite

MARKS = {PASSED: ".", FAILED: "F", ERROR: "E"}
EXISTING = click.Path(exists=True, path_type=Path)


@click.group()
@click.version_option(package_name="cursor-conformance")
def main() -> None:
    """Test a program that drives Cursor's CLI."""


@main.command()
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=EXISTING)
@click.option("--host", type=EXISTING, metavar="FILE", help="[default: the reference backend]")
@click.option("--only", multiple=True, metavar="GLOB", help="Scenario ids to run; may be repeated.")
@click.option(
    "--report-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="reports",
    show_default=True,
    help="For report.json and transcripts.",
)
@click.option("--cli-version", metavar="V", help="The version that the fake plays.")
@click.option("--keep", is_flag=True, help="Keep each scenario's scratch folder.")
@click.option("-n", "workers", type=click.IntRange(1), default=1, help="Scenarios to run at once.")
def run(
    folders: tuple[Path, ...],
    host: Path | None,
    only: tuple[str, ...],
    report_dir: Path,
    cli_version: str | None,
    keep: bool,
    workers: int,
) -> None:
    """Run the built-in scenarios, or those in each FOLDER, against a host."""
    from fake_cursor_agent.documents import DocumentError

    from .scenarios import BUILT_IN
    from .suite import Suite
    from .summary import summary

    # So that being stopped by CI cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        suite = Suite(host, list(only), report_dir, cli_version, keep)
        cases = suite.find(folders or (BUILT_IN,))
        if not cases:
            raise Trouble(f"no scenario matches {', '.join(only)}" if only else "no scenario found")
        report_dir.mkdir(parents=True, exist_ok=True)
        click.echo(printable(suite.describe()))
        results = []
        for result in _run_cases(suite, cases, workers):
            results.append(result)
            click.echo(MARKS.get(result["status"], "-"), nl=False)
        suite.write_report(results)
    except (DocumentError, OSError) as error:
        raise Trouble(printable(str(error))) from None
    click.echo(f"\n\n{summary(results, (FAILED, ERROR, NOT_EXERCISED))}")
    click.echo(f"report: {suite.report_path}")
    sys.exit(exit_status(results))


def _run_cases(suite: Suite, cases: list[Case], workers: int) -> Iterator[Result]:
    if workers == 1:
        yield from map(suite.run, cases)
        return
    from multiprocessing import Pool

    # Leaving the pool sends SIGTERM to its workers, which then unwind and clean up.
    with Pool(workers, initializer=_exit_on_sigterm) as pool:
        yield from pool.imap_unordered(suite.run, cases)


def _exit_on_sigterm() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))


@main.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING)
def check(files: tuple[Path, ...]) -> None:
    """Hold recordings, one event or JSON-RPC message a line, against the pinned schemas."""
    from .check import check_recording

    status = 0
    for path in files:
        try:
            verdict = check_recording(path)
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
            click.echo(printable(f"Error: {path}: {cause}"), err=True)
            status = 2
            continue
        notes = [(n, f"note: no schema for {kind}") for kind, n in verdict.unknown.items()]
        for number, message in sorted(verdict.problems + notes):
            click.echo(printable(f"{path}:{number}: {message}"))
        refused = len({number for number, _ in verdict.problems})
        click.echo(printable(f"{path}: {verdict.accepted} accepted, {refused} refused"))
        status = max(status, bool(refused))
    sys.exit(int(status))
