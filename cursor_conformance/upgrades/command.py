"""The `record`, `diff`, `gate` and `accept` commands. Each imports what it needs."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import WrongUse, exiting_on_error
from ..terminal import printable

if TYPE_CHECKING:
    from .views import Report

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)

cli_option = click.option("--cli", type=FILE, help="The CLI; by default, the one on PATH.")
login_option = click.option(
    "--no-login", is_flag=True, help="Spend no turns, and check only what needs no account."
)
model_option = click.option("--model", metavar="ID", help="The model for turns; by default, auto.")
json_option = click.option("--json", "json_file", type=FILE, help="Write the changes as JSON.")
markdown_option = click.option(
    "--markdown", "markdown_file", type=FILE, help="Write the changes as Markdown."
)


def _check_outputs(outputs: list[Path | None], inputs: list[str]) -> None:
    for path in filter(None, outputs):
        real = path.resolve()
        for given in inputs:
            if given and real.is_relative_to(Path(given).resolve()):
                raise WrongUse(f"{path} is part of {given}, which only `accept` changes")
        existing = next(place for place in (real, *real.parents) if place.exists())
        if not os.access(existing, os.W_OK) or not (existing == real or existing.is_dir()):
            raise WrongUse(f"{path} cannot be written")


def _finish(report: "Report", json_file: Path | None, markdown_file: Path | None) -> None:
    from . import views

    # First, so that turns that were spent are not lost to a full disk.
    click.echo(views.text(report))
    for file, view in ((json_file, views.as_json), (markdown_file, views.markdown)):
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(view(report), encoding="utf-8")
    sys.exit(1 if report.failures else 0)


@click.command()
@click.option(
    "--out",
    type=FOLDER,
    required=True,
    help="Where to write it: a new folder, or an earlier recording.",
)
@cli_option
@login_option
@model_option
def record(out: Path, cli: Path | None, no_login: bool, model: str | None) -> None:
    """Record how a CLI behaves, as a baseline for `gate`.

    The fake can also play the recording. This spends turns unless you pass --no-login.
    """
    from ..real_cli.finding import find_cli
    from . import store, views
    from .recorder import record_cli

    with exiting_on_error():
        _check_outputs([out], [])
        earlier = store.replaceable(out)
        found = find_cli(cli)
        store.refuse_loss(earlier, out, real=found.is_real, logged_in=not no_login)
        recording, remarks = record_cli(found, logs_in=not no_login, earlier=earlier, model=model)
        if remarks.trouble:
            raise WrongUse(f"nothing was recorded: {remarks.trouble}")
        store.write(out, recording)
        click.echo(printable(f"Wrote {out}: {views.origin(recording)}"))
        click.echo(views.inheritance(recording))
        for line in views.weaknesses(recording, remarks):
            click.echo(line)


@click.command()
@click.argument("old")
@click.argument("new")
@json_option
@markdown_option
def diff(old: str, new: str, json_file: Path | None, markdown_file: Path | None) -> None:
    """Show what changed between two versions of the CLI.

    OLD and NEW are each a built-in version, a recording's folder, or a log.
    """
    from .comparison import compare
    from .loading import load_recordings
    from .views import Report

    with exiting_on_error():
        _check_outputs([json_file, markdown_file], [old, new])
        before, after = load_recordings(old, new)
        _finish(Report(before, after, compare(before, after)), json_file, markdown_file)


@click.command()
@click.option(
    "--baseline", metavar="DIR", required=True, help="The recording to compare the CLI with."
)
@cli_option
@login_option
@model_option
@click.option(
    "--waivers", "waivers_file", type=FILE, help="A file of breaking changes that you accept."
)
@click.option(
    "--host", type=FILE, help="Run this host too, and fail only for changes that affect it."
)
@click.option(
    "--only",
    metavar="GLOB",
    multiple=True,
    help="With --host: learn what the host uses from these scenarios alone.",
)
@click.option(
    "-n",
    "workers",
    type=click.IntRange(1),
    default=1,
    help="With --host: scenarios to run at once.",
)
@click.option("--out", type=FOLDER, help="Keep the new recording here, for `accept`.")
@json_option
@markdown_option
def gate(
    baseline: str,
    cli: Path | None,
    no_login: bool,
    model: str | None,
    waivers_file: Path | None,
    host: Path | None,
    only: tuple[str, ...],
    workers: int,
    out: Path | None,
    json_file: Path | None,
    markdown_file: Path | None,
) -> None:
    """Fail if a new CLI breaks what your baseline shows.

    The baseline is never changed. This spends turns unless you pass --no-login.
    """
    from ..real_cli.finding import find_cli
    from . import store
    from .changes import UNOBSERVED
    from .comparison import compare
    from .host_run import HostRun
    from .loading import load_recordings
    from .lost_sight import for_gate
    from .recorder import record_cli, tell
    from .views import Report
    from .waivers import Waivers

    with exiting_on_error():
        # Every mistake that can be found is found before a turn is spent.
        if only and not host:
            raise WrongUse("--only needs --host FILE")
        _check_outputs([out, json_file, markdown_file], [baseline])
        waivers = Waivers(waivers_file) if waivers_file else None
        replaced = store.replaceable(out) if out else None
        [before] = load_recordings(baseline)
        host_run = HostRun(host, baseline, only) if host else None
        found = find_cli(cli)
        if out:
            store.refuse_loss(replaced, out, real=found.is_real, logged_in=not no_login)
        if host_run and not no_login:
            tell(f"Your host adds {host_run.turns} to the number of turns below.")
            tell("On a transport that the recording cannot use, one more first proves the guard.")
        after, remarks = record_cli(found, logs_in=not no_login, earlier=before, model=model)
        if out and remarks.trouble:
            tell(f"{out} is not written, since this CLI could not be recorded in full.")
        elif out:
            store.write(out, after)
        compared = compare(before, after)
        changes = for_gate(compared, before, after, remarks)
        if host_run and not no_login and not remarks.trouble:
            changes += host_run.on_new_cli(found, model, remarks.proven)
        report = Report(before, after, waivers.apply(changes, compared) if waivers else changes)
        if host_run and any(change.level != UNOBSERVED for change in report.changes):
            tell("Running the suite on the baseline, to see what the host uses.")
            report.host, report.uses = host_run.host.name, host_run.observe(workers)
        _finish(report, json_file, markdown_file)


@click.command()
@click.argument("recording", type=FOLDER)
@click.option("--baseline", type=FOLDER, required=True, help="The recording to replace.")
def accept(recording: Path, baseline: Path) -> None:
    """Make a new recording the baseline.

    RECORDING is the folder that `gate --out` wrote.
    """
    from . import store, views

    with exiting_on_error():
        accepted = store.accept(recording, baseline)
        click.echo(printable(f"{baseline} is now {views.origin(accepted)}"))


COMMANDS = [record, diff, gate, accept]
