"""The `cursor-conformance init` command."""

import os
import shlex
import sys
from pathlib import Path
from string import Template

import click

from ..errors import WrongUse, exiting_on_error
from ..terminal import printable

STARTERS = {"python": ('"{python}"', "driver.py"), "node": ("node", "driver.mjs")}


class TakesACommand(click.Command):
    """Click drops `--`, and could then not tell a folder from the first word of a command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.params["words"] = args[end + 1 :] if "--" in args else None
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


@click.command(cls=TakesACommand)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@click.option(
    "--language",
    type=click.Choice(list(STARTERS), case_sensitive=False),
    help="With no COMMAND: the language of the driver; by default, python.",
)
@click.option("--setup", metavar="COMMAND", help="A command that must run before the host's.")
@click.option("--base-path", metavar="PATH", help="The path in a proxy's base URL, if not /v1.")
def init(folder: Path, language: str | None, words: list[str] | None, **given: str | None) -> None:
    """Write a host file, which tells `run` how to start your host.

    COMMAND starts your host. It is tried against the fake CLI, and the file is written in FOLDER.
    Put NAME=VALUE words before COMMAND to set its environment.

    With no COMMAND, this writes a working driver too, for a host that is a library.
    """
    if words is None and not any(given.values()):
        _write_starter(folder, language or "python")
    elif not words:
        raise WrongUse("put the command that starts your host after --")
    elif language:
        raise WrongUse("--language is for a new driver, so leave out either it or the command")
    else:
        with exiting_on_error():
            sys.exit(_write_host_file(folder, words, **given))


def _write_starter(folder: Path, language: str) -> None:
    from fake_cursor_agent.interface import replace_file

    interpreter, driver = STARTERS[language]
    source = Path(__file__).with_name("starter")
    host = Template((source / "host.yaml").read_text()).substitute(
        interpreter=interpreter, driver=driver
    )
    files = {folder / "host.yaml": host, folder / driver: (source / driver).read_text()}
    _refuse_to_overwrite(*files)
    for path, text in files.items():
        replace_file(path, text)
    _say(f"Wrote {' and '.join(map(str, files))}. Put your host in the driver, then:")
    _say(_run_command(folder))


def _write_host_file(
    folder: Path, words: list[str], setup: str | None, base_path: str | None
) -> int:
    """Gives the exit status."""
    from fake_cursor_agent.interface import replace_file

    from .drafts import first_draft
    from .features import prove_features
    from .host_file import host_file, in_words
    from .kinds import find_kind

    _refuse_to_overwrite(path := folder / "host.yaml")
    draft = first_draft(words, setup or "")
    _say("Trying the command against the fake CLI, in a scratch folder.")
    trial = find_kind(draft)
    if base_path and trial.draft.get("serves") == "openai":
        trial = find_kind(trial.draft | {"base_path": base_path})
    elif base_path and trial.has_reached_the_model:
        raise WrongUse(f"--base-path is for an HTTP server, and this is {in_words(trial)}")
    if not trial.has_reached_the_model:
        _say(f"No prompt got through to the CLI, so {path} was not written.\n{trial.failure()}")
        return 1
    _say(f"It is {in_words(trial)}.")
    proofs = prove_features(trial) if trial.works else {}
    _refuse_to_overwrite(path)
    replace_file(path, host_file(trial, proofs, folder))
    if trial.works:
        seen = ", ".join(name for name in proofs if proofs[name]) or "none"
        _say(f"Its features: {seen}.")
        if trial.draft.get("serves"):
            _say("A server gets those that its protocol promises, whether or not they work.")
        if failed := ", ".join(name for name in proofs if not proofs[name]):
            _say(f"It seems to lack these: {failed}.")
            _say(f"If it should have any, add them to `features` in {path}, which explains each.")
    else:
        _say(f"It failed a plain turn, so no feature was tried.\n{trial.failure()}")
    _say(f"Wrote {path}. For the verdict:\n{_run_command(folder)}")
    return 0 if trial.works else 1


def _refuse_to_overwrite(*paths: Path) -> None:
    if taken := [str(path) for path in paths if os.path.lexists(path)]:
        advice = "delete it, or name another folder, as in: cursor-conformance init FOLDER ..."
        raise WrongUse(f"not overwriting {' or '.join(taken)}; {advice}")


def _run_command(folder: Path) -> str:
    return f"  cursor-conformance run --host {shlex.quote(str(folder / 'host.yaml'))}"


def _say(text: str) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))))
