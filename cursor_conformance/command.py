"""The `cursor-conformance` command. Each subcommand imports what it needs, to start quickly."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

from .errors import Commands, WrongUse, exiting_on_error
from .importing.command import import_log
from .init.command import init
from .reports.command import report
from .reports.results import exit_status
from .run.options import FLAGS, from_values
from .terminal import one_line, printable
from .upgrades.command import COMMANDS

EXISTING = click.Path(exists=True, path_type=Path)

Command = Callable[..., None]


@click.group(cls=Commands, commands=[init, report, import_log, *COMMANDS])
@click.version_option(package_name="cursor-conformance")
def main() -> None:
    """Test a program that drives Cursor's CLI."""


def _run_options(*flags: str) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for flag in reversed(flags):
            placeholder, about = FLAGS[flag]
            # Not False, with which click would let the value be left out.
            is_flag, is_many = placeholder is None or None, placeholder == "GLOB"
            option = click.option(
                flag, metavar=placeholder, is_flag=is_flag, multiple=is_many, help=about
            )
            command = option(command)
        return command

    return add


@main.command()
@click.argument("folders", metavar="[FOLDER or FILE]...", nargs=-1, type=EXISTING)
@_run_options(*FLAGS)
@click.option(
    "-n",
    "workers",
    metavar="N",
    type=click.IntRange(1),
    help="Scenarios to run at once; by default, enough to keep the cores busy.",
)
def run(folders: tuple[Path, ...], workers: int | None, **values: object) -> None:
    """Play scenarios against a host, and judge it.

    With no FOLDER or FILE, the built-in scenarios are played.
    """
    from .inputs.scenarios import BUILT_IN
    from .plugin import open_suite
    from .reports.progress import Progress
    from .run.session import run_cases
    from .run.workers import default_workers

    with exiting_on_error():
        suite = open_suite(from_values(values, workers))
        cases, shard = suite.share(suite.find(folders or (BUILT_IN,))), suite.options.shard
        click.echo(printable(suite.announce(cases)))
        if suite.options.dry_run:
            return
        suite.options.report_dir.mkdir(parents=True, exist_ok=True)
        count = workers or default_workers(suite, cases)
        progress = Progress(len(cases))
        try:
            with progress:
                run_cases(suite, cases, count, progress.add, shares_cores=not workers)
        finally:  # An interrupted run keeps the verdicts that it has, which may have cost money.
            results = suite.finish(progress.results)
    click.echo(f"\n{suite.closing(results)}")
    sys.exit(exit_status(results, shard))


@main.command()
@_run_options("--host", "--report-dir", "--cli-version")
@click.option("--seed", default=0, show_default=True, help="The same seed tries the same turns.")
@click.option(
    "--examples",
    type=click.IntRange(1),
    default=100,
    show_default=True,
    help="How many turns to try.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="chaos",
    show_default=True,
    help="Where a failing scenario is saved.",
)
def chaos(seed: int, examples: int, out: Path, **values: object) -> None:
    """Look for failures that no scenario covers.

    This makes up turns with output in small chunks, noise, awkward text and crashes. The first
    failure is shrunk to a small example, and saved as a scenario.
    """
    import hashlib

    from .reports.summary import details
    from .run.chaos import search
    from .run.suite import Suite

    status = 0
    with exiting_on_error():
        suite = Suite(from_values(values))
        for transport in suite.host.transports:
            if not (health := suite.health(transport)).is_healthy:
                result = health.plain_turn
            elif found := search(suite, transport, health.deadline, seed, examples):
                # Named by its content, so that it never replaces another failure.
                name = f"{transport}-{hashlib.sha256(found[0].encode()).hexdigest()[:8]}"
                out.mkdir(parents=True, exist_ok=True)
                (out / f"{name}.yaml").write_text(found[0], encoding="ascii")
                result = found[1]
                result.update({"scenario": name, "file": str(out / f"{name}.yaml")})
                result["rerun"] = suite.rerun_command(name, [str(out)])
            else:
                click.echo(f"{transport}: no failure in {examples} turns from seed {seed}")
                continue
            click.echo(details(result))
            status = max(status, exit_status([result]))
    sys.exit(status)


@main.command()
@click.argument("globs", metavar="[RULE]...", nargs=-1)
def rules(globs: tuple[str, ...]) -> None:
    """List the rules, or explain some of them.

    A RULE is an id or a pattern, such as 'outcome.*'.
    """
    import fnmatch

    from rich.console import Console
    from rich.table import Table

    from .judge.rules import RULES

    chosen = {glob: fnmatch.filter(RULES, glob.lower()) for glob in globs or "*"}
    if idle := [glob for glob in chosen if not chosen[glob]]:
        own = "; that is a scenario's own expectation, so see the file and line in the finding"
        raise WrongUse(f"no rule matches {', '.join(idle)}{own * idle[-1].startswith('expect.')}")
    table = Table.grid(padding=(0, 1))
    for name in sorted(set().union(*chosen.values()), key=lambda n: (RULES[n].party != "host", n)):
        rule = RULES[name]
        about = f"why: {rule.why}\nfix: {rule.fix}" if globs else rule.why
        table.add_row(rule.id, rule.party, rule.level, about)
    for column in table.columns[:-1]:
        column.no_wrap = True
    # In a pipe nothing is wrapped, so that it can be searched.
    console = Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 1000)
    for line in console.render_lines(table, pad=False):
        click.echo("".join(segment.text for segment in line).rstrip())


@main.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING)
def check(files: tuple[Path, ...]) -> None:
    """Check that a log of the CLI has the expected form.

    Each FILE holds print-mode events or ACP messages. A field that is missing, or has another
    type, is a failure.
    """
    from .judge.check import check_recording

    status = 0
    for path in files:
        try:
            verdict = check_recording(path)
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
            click.echo(printable(f"Error: {path}: {cause}"), err=True)
            status = 2
            continue
        lines = [f"{path}:{number}: {message}" for number, message in sorted(verdict.remarks)]
        if verdict.left_out:
            lines.append(f"{path}: {verdict.left_out:,} more problems are not shown")
        lines.append(f"{path}: {verdict.accepted} accepted, {verdict.refused} refused")
        click.echo("\n".join(map(one_line, lines)))
        status = max(status, verdict.exit_status)
    if not status:
        click.echo("Every event that was checked has the expected form.")
    sys.exit(status)
