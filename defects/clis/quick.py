"""Plays single scenarios of the gate, without the many calls that a whole recording makes."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cursor_conformance.real_cli.scratch_cli import PROBE_SECONDS, CliTrouble, scratch_cli
from cursor_conformance.upgrades.notes import Notes
from cursor_conformance.upgrades.recorder import MADE_UP_LOGIN
from cursor_conformance.upgrades.turns.plan import PLAYS
from cursor_conformance.upgrades.turns.retrying import Player
from fake_cursor_agent.profiles import load_profile


def broken_in(cli: Path, baseline: Path, scenarios: Sequence[str]) -> list[tuple[str, str]]:
    """The checks that do not hold, each with what is wrong."""
    profile = load_profile(str(baseline))
    notes = Notes(options=profile["options"], models=profile["models"])
    with scratch_cli([str(cli)], MADE_UP_LOGIN, PROBE_SECONDS) as probed, suppress(CliTrouble):
        player = Player(probed, notes, ["auto", "composer-2.5"])
        # The formats are judged by what a stream has shown of the model's habits.
        wanted = {*scenarios, *["print/tools"] * ("print/formats" in scenarios)}
        for transport, names in PLAYS.items():
            player.play_all(transport, [name for name in names if f"{transport}/{name}" in wanted])
    return list(notes.remarks.broken.items())
