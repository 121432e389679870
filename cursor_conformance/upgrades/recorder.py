"""Runs the probes on one CLI, and gives the profile that they make."""

import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import click

from fake_cursor_agent.interface import FakeCursorAgent, load_profile, versions, with_texts

from ..errors import WrongUse
from ..judge.attempts import Json
from ..real_cli.canary import TRIES, prove_guard
from ..real_cli.credential import Credential
from ..real_cli.finding import RealCli, find_cli
from ..real_cli.scratch_cli import CliTrouble, ScratchCli, scratch_cli, scrubbed
from ..run.machine import UnfitMachine, check_machine
from ..terminal import LONGEST_MESSAGE, cut, printable
from . import uses
from .notes import ACCOUNT_TROUBLE, Notes, Remarks
from .probes import acp, commands
from .probes.print_mode import probe_refusals
from .turns.plan import PLAYS, REHEARSAL, TURNS
from .turns.retrying import Player
from .uses import ACP, ANY, PRINT, Use

MADE_UP_LOGIN = Credential("CURSOR_API_KEY", "not-a-real-key", "a made-up key")
AUTO = "auto"


def tell(progress: str) -> None:
    click.echo(printable(progress), err=True)


def record_cli(
    cli: RealCli, *, logs_in: bool, earlier: Json | None, model: str | None
) -> tuple[Json, Remarks]:
    """Records the user's CLI. Flags and commands of an `earlier` recording are looked for too."""
    tell(f"Recording {'' if cli.is_real else 'the fake as '}{cli.version} at {cli.path}")
    notes = Notes()
    if not logs_in:
        tell("With no login, this spends nothing.")
        return _record(cli, None, notes, earlier, model)
    from ..real_cli import account  # Slow to import, and only a login needs it.

    credential = account.find_credential()
    models = f"all on {model}" if model else f"{TURNS - 1} on {AUTO} and 1 on Composer"
    cost = f"spends {TURNS} short turns, {models}."
    warning = (
        f"The login is from {credential.source}. This {cost} "
        f"A scenario in which the model skips a step is tried up to {TRIES} times, and up to 2 "
        "more turns are spent if the CLI accepts an untrusted workspace or other settings."
    )
    tell(warning if cli.is_real else f"The fake costs nothing. A real CLI {cost}")
    try:
        if (usage := account.usage_reply(cli, credential)) is None:
            notes.lose(uses.USAGE, "the fake has no usage endpoint; set CURSOR_API_ENDPOINT")
            tell("Plan usage is not recorded, because with the fake nothing is sent to Cursor.")
        else:
            notes.shapes.add(uses.USAGE.fact("reply"), usage)
    except CliTrouble as error:
        notes.lose(uses.USAGE, str(error))
        tell(f"Usage is not observed: {scrubbed(str(error), credential)}")
    return _record(cli, credential, notes, earlier, model)


def record_profiles(names: list[str]) -> list[Json]:
    """A profile that was not recorded has no shapes, so the fake plays it; several play at once."""

    def play(name: str, fake: FakeCursorAgent) -> Json:
        profile = load_profile(name)
        return _record(find_cli(fake.path), MADE_UP_LOGIN, Notes(), profile, None)[0]

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        # All before any starts: a file that is open during another thread's fork cannot be run.
        fakes = [FakeCursorAgent(f"{folder}/{n}", REHEARSAL, v) for n, v in enumerate(names)]
        return list(threads.map(play, names, fakes))


def _record(
    cli: RealCli, login: Credential | None, notes: Notes, earlier: Json | None, model: str | None
) -> tuple[Json, Remarks]:
    try:
        with (
            scratch_cli(cli.command, login, cli.turn_seconds) as probed,
            _watching(ANY, probed, notes),
        ):
            _probe(cli, probed, notes, _known(earlier), model)
    except CliTrouble as error:
        raise CliTrouble(f"nothing was recorded: {error}") from None
    notes.shapes.values[uses.flag("--version").fact("format")] = _version_format(cli.version)
    nearest = max((v for v in versions() if v[:10] <= cli.version[:10]), default=versions()[0])
    profile = notes.profile(
        cli.version, load_profile(nearest), is_real=cli.is_real, is_logged_in=bool(login)
    )
    said = notes.remarks
    profile, *texts = scrubbed([profile, said.broken, said.skipped, said.lost], login, probed.root)
    texts = with_texts(texts, lambda text: cut(text, LONGEST_MESSAGE))
    said.broken, said.skipped, said.lost = texts
    return profile, said


@contextmanager
def _watching(part: Use, cli: ScratchCli, notes: Notes) -> Iterator[None]:
    """A part that cannot be probed is a finding, unless the account or the network is at fault."""
    try:
        yield
    except CliTrouble as error:
        # A token expires, but the CLI has other words for a key that it does not accept.
        has_token = cli.credential and cli.credential.variable != "CURSOR_API_KEY"
        if re.search(ACCOUNT_TROUBLE + "|Authentication required" * bool(has_token), str(error)):
            raise
        notes.remarks.lost[part] = str(error)
        notes.remarks.failed.append(part)


def _prove_guard(found: RealCli, cli: ScratchCli, notes: Notes, transport: Use, model: str) -> None:
    try:
        if cli.credential is not MADE_UP_LOGIN:  # That one plays only a script.
            check_machine(cli.root)
            notes.remarks.proven[transport] = prove_guard(cli, transport, model)
    except UnfitMachine as error:  # Or the CLI would be blamed for it.
        raise WrongUse(str(error)) from None
    except CliTrouble as error:
        hint = "" if found.is_real else " (the fake needs --script fixtures/rehearsal.yaml)"
        raise CliTrouble(f"{error}{hint * ('used no tool' in str(error))}") from None


def _probe(found: RealCli, cli: ScratchCli, notes: Notes, known: Json, model: str | None) -> None:
    commands.probe_help(cli, notes, known)
    commands.probe_signed_out(cli, notes)
    speaks_acp = False
    with _watching(ACP, cli, notes):
        speaks_acp = bool(notes.commands.get("acp")) and acp.probe_handshake(cli, notes)
    if not speaks_acp:
        notes.lose(ACP, "the CLI has no acp command, or refuses initialize")
    if cli.credential is None:
        return
    commands.probe_models(cli, notes)
    first, listed = model or AUTO, notes.models.get("listed", {})
    # No dearer model is tried in its place.
    if listed and first not in listed:
        raise CliTrouble(f"the CLI has no model {first}, so no turn was run; pass --model ID")
    if not notes.has("--model", "--print", "--output-format"):
        raise CliTrouble(
            "no turn was run, because the CLI lacks --model, --print or --output-format"
        )
    cheap = [each for each in listed if each.startswith("composer")]
    player = Player(cli, notes, [first, *cheap[: not model]])
    with _watching(PRINT, cli, notes):
        _prove_guard(found, cli, notes, PRINT, first)
        probe_refusals(cli, notes, first)
        player.play_all(PRINT, PLAYS[PRINT])
    if speaks_acp:
        with _watching(ACP, cli, notes):
            others = [each for each in (AUTO, *cheap, *listed) if each in listed and each != first]
            acp.probe_models(cli, notes, first, next(iter(others), first))
            _prove_guard(found, cli, notes, ACP, first)
            player.play_all(ACP, PLAYS[ACP])


def _known(earlier: Json | None) -> Json:
    profiles = [earlier or {}, *map(load_profile, versions())]
    return {
        table: {k: entry for p in profiles for k, entry in p.get(table, {}).items() if entry}
        for table in ("options", "commands")
    }


def _version_format(version: str) -> str:
    build = re.sub(r"\d+", "N", re.sub(r"\b[0-9a-f]{7,}\b", "HASH", version[10:]))
    return f"YYYY.MM.DD{build}"
