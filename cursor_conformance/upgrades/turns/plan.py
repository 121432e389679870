"""Which scenarios a recording plays, how each turn is sent, and what its `expect` shows. No I/O."""

from pathlib import Path
from typing import NamedTuple

from fake_cursor_agent.interface import FIXTURES

from .. import uses
from ..uses import ACP, JSON, PRINT, STREAM, TEXT, Fact, Use, flag, method

SCENARIOS = Path(__file__).with_name("scenarios")
REHEARSAL = FIXTURES / "rehearsal.yaml"
DEFAULT_FORMAT = uses.default(flag("--output-format"))


class Way(NamedTuple):
    """How one turn of a scenario is sent."""

    use: Use
    # Goes on from "a turn succeeds".
    name: str
    # In print mode, its flags. Over ACP, a method that sets a mode, and the mode.
    words: str = ""
    # What is shown by each word under `expect.text`, and by the file under `expect.files`.
    text: tuple[Fact, ...] = ()
    file: Fact | None = None
    on_stdin: bool = False
    # Shows that --model is obeyed even where the usual model is the account's default.
    on_other_model: bool = False


def _follows_instructions(transport: Use) -> tuple[Fact, ...]:
    places = (".cursor/rules", "AGENTS.md")
    return tuple(transport.fact(f"the reply has the word from {place}") for place in places)


def _writes_nothing(mode: str) -> Fact:
    return uses.choice(flag("--mode"), mode).fact("writes nothing")


WITH_TOOLS = "with tools"
STREAMED = "--output-format stream-json"
# By transport and scenario. The first shows the model's habits, which the later ones rest on.
PLAYS = {
    PRINT: {
        "tools": [
            Way(
                STREAM,
                WITH_TOOLS,
                f"--trust {STREAMED} --stream-partial-output --approve-mcps",
                _follows_instructions(PRINT),
            ),
            Way(
                STREAM,
                "resumed, with its prompt on stdin",
                f"--trust {STREAMED} --approve-mcps --force --resume {{session}}",
                (flag("--resume").fact("remembers the chat"),),
                PRINT.fact("a deny rule in cli.json always wins"),
                on_stdin=True,
            ),
        ],
        "formats": [
            Way(
                JSON,
                "in ask mode",
                "--trust --output-format json --mode ask --plugin-dir=plugin",
                (JSON.fact("gives a reply"),),
                _writes_nothing("ask"),
            ),
            Way(
                TEXT,
                "continued",
                "--trust --output-format text --continue",
                (
                    TEXT.fact("gives a reply"),
                    PRINT.fact("the model sees an image by its path"),
                    flag("--continue").fact("remembers the chat"),
                ),
            ),
            Way(
                DEFAULT_FORMAT,
                "in plan mode",
                "--trust --mode plan",
                (PRINT.fact("a turn that resumes nothing is a new chat"),),
                _writes_nothing("plan"),
            ),
        ],
        "yolo": [
            Way(
                STREAM,
                "with --yolo, from another folder",
                f"{STREAMED} --approve-mcps --yolo --workspace {{workspace}} --",
                (STREAM.fact("gives a reply"),),
                on_other_model=True,
            )
        ],
    },
    ACP: {
        "tools": [
            Way(ACP, WITH_TOOLS, text=_follows_instructions(ACP)),
            Way(
                method("session/load"),
                "in a new process",
                text=(method("session/load").fact("remembers the chat"),),
                file=ACP.fact("a deny rule in cli.json always wins"),
            ),
        ],
        "modes": [
            Way(
                method("session/set_config_option"),
                "in plan mode",
                "session/set_config_option plan",
                file=method("session/set_config_option").fact("plan mode writes nothing"),
            ),
            Way(
                method("session/set_mode"),
                "in ask mode",
                "session/set_mode ask",
                (
                    ACP.fact("remembers the last prompt"),
                    ACP.fact("the model sees an image block"),
                ),
                method("session/set_mode").fact("ask mode writes nothing"),
            ),
        ],
        "cancel": [Way(method("session/cancel"), "in stopping")],
    },
}
# With the one on each transport that proves the guard.
TURNS = sum(len(ways) for plays in PLAYS.values() for ways in plays.values()) + 2
