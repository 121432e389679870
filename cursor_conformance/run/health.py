"""What one plain turn says of a host: how long to wait for it, or why it cannot run. No I/O."""

import re
from typing import NamedTuple

from fake_cursor_agent.interface import Call, group_calls

from ..judge.attempts import json_objects
from ..judge.transcript import Exchange, Transcript
from ..reports.results import Result
from ..terminal import LONGEST_QUOTE, cut, quoted, without_colour
from .repeats import Play

FIRST_DEADLINE = 60
SHORTEST_DEADLINE = 10
DEADLINE_FACTOR = 15
# For a host that fails, for one that hangs, and for one that misses the CLI's exit by chance.
FIRST_TRIES, HANG_TRIES, RACE_TRIES = 3, 2, 6

CLI_CAUSES = {
    "unknown option": "the host passes a flag that this CLI does not have",
    "Workspace Trust Required": "the host does not pass --trust, and each workspace is new",
    "Cannot use this model": "the host's default model is not in the account's list",
    "No prompt provided": "the host closes stdin without writing the prompt",
    "Invalid project config": "the host writes a .cursor/cli.json that the CLI refuses",
    "is not simulated": "the host uses a part of the CLI that the fake does not play",
}
# With a user's own CLI, these may be the account's fault.
LOGIN_CAUSES = {
    "Authentication required": "the CLI finds no login where the host runs it",
    "API key is invalid": "the host gives the CLI a key that it refuses",
}
NO_PROMPT = "the host starts the CLI, but does not get the prompt to it"
WANTS_A_KEY = re.compile("HTTP 40[13] ")
LACKS_A_FILE = re.compile(
    r"No module named|Cannot find (module|package)|: (command )?not found|No such file|ENOENT"
    r"|ImportError"
)
REFUSES_A_MODEL = re.compile(
    r"(?i)(unknown|invalid|unsupported|no such)\W+(\w+ )?model"
    r"|model\b.{0,80}(not (found|available|supported|allowed|in\b)|does not exist|unknown)"
)


class Health(NamedTuple):
    plain_turn: Result
    # If not, no other scenario is played, and the plain turn's result stands for them all.
    is_healthy: bool
    # Seconds for each later turn.
    deadline: float
    # Each play of the plain turn, where the host failed before it succeeded.
    unlucky: list[Play]


def scaled_deadline(healthy_ms: int) -> float:
    return max(SHORTEST_DEADLINE, DEADLINE_FACTOR * healthy_ms / 1000)


def tries(failed: Transcript) -> int:
    """How often the plain turn may fail in this way before the run ends."""
    [exchange] = failed.exchanges
    return (
        FIRST_TRIES if exchange.answer else RACE_TRIES if exchange.missed_the_exit else HANG_TRIES
    )


def cli_ended_ms(transcript: Transcript) -> int:
    """From the start of the scenario."""
    last = max(record["time_ms"] for record in transcript.records if "call" in record)
    return int(last - transcript.records[0]["time_ms"])


def diagnosis(transcript: Transcript) -> str | None:
    """None if the host did the turn."""
    [exchange] = transcript.exchanges
    if exchange.ok and exchange.success:
        return None
    lines = [
        "the host cannot do one plain turn, so no other scenario was run",
        f"likely cause: {likely_cause(transcript)}",
    ]
    return "\n".join(lines if _stderr(transcript) else [*lines, "its stderr: (empty)"])


def likely_cause(transcript: Transcript) -> str:
    """Goes by how far the turn got. It quotes only the records, which hold no secrets."""
    [exchange] = transcript.exchanges
    ours = {call.records[0]["call"] for call in exchange.calls}  # The setup's are not.
    calls = group_calls([record for record in transcript.records if record.get("call") in ours])
    said = f"{exchange.error}\n{_stderr(transcript)}"
    if exchange.has_flooded:
        return "the host writes without end"
    if exchange.error.startswith("the setup "):
        return "the host file's setup command failed"
    if exchange.error.startswith("'done' needs"):
        return "the driver's 'done' line needs a boolean 'ok', and 'text' with it"
    if exchange.success:
        return _after_the_turn(exchange)
    if exchange.attempts:
        return _during_the_turn(exchange)
    # Whatever a server asked of the CLI as it started has nothing to do with this.
    if re.match(r"(?is)HTTP 40[45] (?!.*\bmodel)", exchange.error):
        return (
            "the server has no such route; give the path in its base URL as base_path in the host "
            "file, or to init as --base-path"
        )
    # Such a CLI complains once the host has been killed, which is no refusal.
    if "start" in exchange.running and calls and "acp" not in calls[-1].argv:
        return f"{NO_PROMPT}: the CLI is waiting for the host to close its stdin"
    if refusal := next(filter(None, map(_refusal, reversed(calls))), None):
        return refusal
    if REFUSES_A_MODEL.search(said):
        return (
            "the host itself refused the model, before it gave the CLI a prompt; choose one that "
            "it takes, in its own settings or as default_model in the host file"
        )
    if WANTS_A_KEY.match(exchange.error):
        return "the server wants its key; give it as api_key in the host file"
    if calls:
        return _before_the_prompt(calls[-1])
    return _without_the_cli(exchange, said, transcript.host.has_driver)


def _stderr(transcript: Transcript) -> str:
    return "".join(r["text"] for r in transcript.records if r["type"] == "host-stderr")


def _after_the_turn(exchange: Exchange) -> str:
    if exchange.answer is None and "start" in exchange.running:
        return (
            "the CLI finished the turn and is still running, and the host never answered; "
            "it may be waiting for the CLI to exit"
        )
    if exchange.answer is None:
        return (
            "the CLI finished the turn and exited, and the host never answered; look for a race "
            "in the host, such as waiting for an exit that has already happened"
        )
    if "died" in exchange.answer:
        return "the CLI finished the turn, and the host died before it answered"
    return "the CLI finished the turn, and the host failed it or could not read its output"


def _during_the_turn(exchange: Exchange) -> str:
    if exchange.ok:
        return "the host answered before the CLI had finished the turn"
    return "the CLI got the prompt, and the host ended it or closed its output in mid-turn"


def _refusal(call: Call) -> str | None:
    """What the CLI said, if it turned this call or its last request down."""
    said = call.stderr if call.exit_code else ""
    if "acp" in call.argv and not said:
        answers = [message for message in json_objects(call.stdout) if "method" not in message]
        if error := answers[-1].get("error") if answers else None:
            said = f"{error.get('message')} {error.get('data', '')}"
    if not (said := " ".join(without_colour(said).split())):
        return None
    known = (cause for sign, cause in (CLI_CAUSES | LOGIN_CAUSES).items() if sign in said)
    cause = next(known, "the CLI refused what the host asked of it")
    return f"{cause}; the CLI said {quoted(cut(said, LONGEST_QUOTE))}"


def _before_the_prompt(last: Call) -> str:
    if "acp" in last.argv:
        asked = [str(each["method"]) for each in json_objects(last.stdin) if "method" in each]
        if not asked:
            return f"{NO_PROMPT}: it sent the ACP agent no whole line with a request"
        return f"{NO_PROMPT}: its last ACP message was {quoted(cut(asked[-1], LONGEST_QUOTE))}"
    return f"{NO_PROMPT}: its last call was {quoted(cut(' '.join(last.argv), LONGEST_QUOTE))}"


def _without_the_cli(exchange: Exchange, said: str, has_driver: bool) -> str:
    never = "the host never ran cursor-agent or agent from PATH"
    if exchange.answer is None and "listen" in exchange.awaited:
        return "the server never listened on its port; see that {port} is where it takes the port"
    if exchange.answer is None and exchange.awaited:
        return "the server does not answer in the protocol that 'serves' names"
    if exchange.answer is None:
        return f"{never}, and never answered"
    if exchange.ok:
        return f"{never}, yet it answered; make sure that it does not run the real CLI by its path"
    if LACKS_A_FILE.search(said):
        return (
            "it lacks a file or package; it starts in an empty folder with an empty HOME, so name "
            "any file of its own by {here}"
        )
    if has_driver and re.match(r"(?is)the driver exited (0|.*\busage:)", exchange.error):
        return "with no {prompt} in it, the command must be a driver that reads JSON lines"
    return f"{never}: it failed before that, and its own error should say why"
