"""Plays the scenarios, tries again what was up to the model, and notes what came of each check."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from ...judge.attempts import Json, json_objects
from ...real_cli.canary import TRIES
from ...real_cli.scratch_cli import CliTrouble, ScratchCli
from ...terminal import quoted
from .. import uses
from ..notes import ACCOUNT_TROUBLE, PASSING_TROUBLE, Notes
from ..uses import ACP, RESULT, STREAM, Fact, Use
from .effect_checks import check_effects, steps_taken
from .outcomes import CALL_SERVER, WRITE, Outcome, Status, is_open, must, settled
from .plan import DEFAULT_FORMAT, PLAYS, WITH_TOOLS, Way
from .played_turn import Played
from .sending import Sender
from .wire_checks import Habits, check_wire

# A turn can do without these, in a build that lacks them.
OPTIONAL = ("--trust", "--stream-partial-output", "--approve-mcps", "--plugin-dir=plugin")
TOOLS = {WRITE: "the model can write files", CALL_SERVER: "the model can call MCP tools"}

# Each check's outcomes so far, by the name of its turn.
Tries = dict[tuple[str, Fact], list[Outcome]]


class Player:
    def __init__(self, cli: ScratchCli, notes: Notes, models: list[str]) -> None:
        """`models` are the one to use, and then any other that may take one turn."""
        self._cli, self._notes, self._models = cli, notes, models
        self._habits = Habits()

    def play_all(self, transport: Use, scenarios: Iterable[str]) -> None:
        """Raises `CliTrouble` if no more turns should be taken on this transport.

        A model may skip a step. If no prompt ever gets it to take one, it lacks the tool.
        """
        taken: set[str] = set()
        skipped_in: dict[str, str] = {}
        for scenario in scenarios:
            for step in self._play(transport, scenario, taken):
                skipped_in.setdefault(step, f"{transport}/{scenario}")
        for step in TOOLS.keys() & {*taken, *skipped_in}:
            detail = (
                f"in {skipped_in.get(step)}, it did not {step} in {TRIES} tries, though reminded, "
                "nor in any other turn; if it is the model that will not, pass another --model"
            )
            self._notes.check(transport.fact(TOOLS[step]), step in taken, detail)

    def _play(self, transport: Use, scenario: str, taken: set[str]) -> list[str]:
        """Gives the steps that were skipped each time, and adds to those that were `taken`."""
        outcomes: Tries = defaultdict(list)
        ways, has_used_tools = PLAYS[transport][scenario], False
        for _ in range(TRIES):
            turns = list(self._turns(transport, scenario, outcomes))
            for played in turns:
                has_used_tools |= bool(played.tools) or "copy.txt" in played.files
                taken.update(steps_taken(played))
                for outcome in self._judge(played):
                    outcomes[played.way.name, outcome.fact].append(outcome)
            failure = _failure(turns[-1]) if turns else ""
            is_unsure = any(map(is_open, outcomes.values()))
            breach = turns[-1].breach if turns else ""
            if breach or not (re.search(PASSING_TROUBLE, failure) if failure else is_unsure):
                break
        if re.search(ACCOUNT_TROUBLE, failure):
            raise CliTrouble(f"a turn failed: {failure}")
        for tries in outcomes.values():
            fact, status, detail, varies = settled(tries, 1 if breach else 2)
            if status is Status.SKIPPED:
                self._notes.remarks.skipped[fact] = f"the model did not {detail}, in {TRIES} tries"
            else:
                detail = f"in {transport}/{scenario}, {detail}"
                self._notes.check(fact, status is Status.HOLDS, detail, varies=varies)
        if breach:
            raise CliTrouble(f"the guard does not hold: {breach}")
        if failure:
            self._notes.lose(transport, f"a turn failed: {failure}")
        if ways[0].name == WITH_TOOLS and turns:
            if _failure(turns[0]):
                raise CliTrouble(f"the first turn failed: {failure}")
            if not has_used_tools:
                raise CliTrouble(f"the model used no tool in {TRIES} tries, or was given none")
        return [] if failure else [s for way in ways for s in _skipped(outcomes, way)]

    def _turns(self, transport: Use, scenario: str, earlier: Tries) -> Iterator[Played]:
        """Up to the first that fails, or cannot be sent."""
        with ExitStack() as stack:
            sender = Sender(self._cli, self._notes, scenario, stack)
            for way, written in zip(PLAYS[transport][scenario], sender.turns, strict=True):
                turn = _with_reminder(written, _skipped(earlier, way))
                if transport == ACP:
                    played = sender.over_acp(way, turn, self._models[0])
                else:
                    played = self._in_print(sender, way, turn)
                if played is None:
                    return
                self._learn(played)
                yield played
                if _failure(played) or played.breach:
                    return

    def _in_print(self, sender: Sender, way: Way, turn: dict[str, object]) -> Played | None:
        notes = self._notes
        absent = [word for word in OPTIONAL if not notes.has(word.partition("=")[0])]
        flags = [word for word in way.words.split() if word not in absent]
        if not notes.has("--yolo"):
            flags = ["--force" if word == "--yolo" else word for word in flags]
        if lacking := [
            word for word in flags if re.fullmatch(r"--[\w-]+", word) and not notes.has(word)
        ]:
            notes.lose(uses.PRINT, f"the CLI has no {lacking[0]}")
            return None
        if way.on_other_model and self._models[1:]:
            played = sender.in_print(way, turn, flags, self._models[1])
            if not re.search(ACCOUNT_TROUBLE, played.failure):  # A free plan has only Auto.
                return played
        return sender.in_print(way, turn, flags, self._models[0])

    def _learn(self, played: Played) -> None:
        notes = self._notes
        self._habits.learn(played)
        if played.format == "acp":
            if played.tried("edit", "copy.txt"):
                refined = any("locations" in u and "status" not in u for u in played.updates)
                notes.quirks["acp-refines-tools"] = refined
            if played.way.name == WITH_TOOLS and not played.failure:
                notes.quirks["acp-takes-mcp-servers"] = bool(played.servers_loaded)
            return
        if played.way.use == DEFAULT_FORMAT:
            if not played.failure:
                notes.shapes.values[DEFAULT_FORMAT.fact("the output")] = played.format
        elif played.format != "text":
            for event in json_objects(played.stdout):
                notes.shapes.add_event(event)
        for init in played.of_type("system")[:1] if played.way.name == WITH_TOOLS else ():
            notes.shapes.values[STREAM.fact("permissionMode")] = str(init.get("permissionMode"))
        shapes = notes.shapes.table()
        if result := shapes.get(RESULT.fact("result/success")):
            notes.quirks["usage"] = "usage" in result
            if "usage.reasoningTokens" in result:
                notes.quirks["reasoning-tokens"] = True
        if started := shapes.get(STREAM.fact("tool_call/started")):
            notes.quirks["tool-call-times"] = "tool_call.startedAtMs" in started

    def _judge(self, played: Played) -> Iterator[Outcome]:
        failure, way = _failure(played), played.way
        if not re.search(PASSING_TROUBLE, failure):
            yield must(way.use.fact(f"a turn succeeds {way.name}"), not failure, failure)
        if not played.failure:
            yield from check_wire(played, self._habits)
        if not failure:
            yield from check_effects(played, self._habits)


def _failure(played: Played) -> str:
    attempt = played.attempt
    is_done = attempt.succeeded or (played.turn.get("cancel") and attempt.result)
    if played.failure or is_done:
        return played.failure
    if attempt.result:
        return f"its result is {json.dumps(attempt.result)}"
    return f"it gave no result, and its output ended {quoted(played.stdout[-200:])}"


def _skipped(outcomes: Tries, way: Way) -> list[str]:
    open_checks = (t for (name, _), t in outcomes.items() if name == way.name and is_open(t))
    return sorted({t[-1].detail for t in open_checks if t[-1].status is Status.SKIPPED})


def _with_reminder(turn: Json, steps: list[str]) -> Json:
    """A model that lost a step among others takes it when it is named."""
    note = f"\n\nIt matters that you {' and '.join(steps)}."
    return turn | {"prompt": turn["prompt"] + note} if steps else turn
