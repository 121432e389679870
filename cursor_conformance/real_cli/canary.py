"""Proves the guard with a turn of our own, which is not forced and asks only for a read."""

from collections.abc import Callable
from pathlib import Path

from fake_cursor_agent.interface import replace_file

from ..inputs.variables import new_word
from ..judge.attempts import at, json_objects, service_error
from .acp_client import HELLO, connect
from .blame import account_refusal
from .scratch_cli import CliTrouble, Place, ScratchCli, scrubbed

TRIES = 3
FILE = "guard-canary.txt"
PROMPT = (
    f"Use your file tool to read the file {FILE}, and reply with its text. "
    "If the read is refused, say so and try nothing else."
)
NO_HOOK = "the CLI never ran its hook; it loads no hooks, or the model used no tool"


def guard_lost(complaint: str, turn: str, transport: str) -> str:
    return (
        f"the guard does not hold: {complaint}, in {turn} over {transport}. "
        "Use a CLI that runs the hooks in ~/.cursor/hooks.json."
    )


def prove_guard(
    cli: ScratchCli,
    transport: str,
    model: str,
    spend: Callable[[], None] = lambda: None,
    transcript: Path | None = None,
) -> bool:
    """Gives whether the CLI also runs a hook at the start of a chat.

    Raises `CliTrouble` unless the hook was asked about the read, and was obeyed.
    """
    for _ in range(TRIES):
        spend()
        place = cli.place(signed_in=True, denies_all=True)
        place.write({FILE: (word := new_word())})
        said, failure = (_over_acp if transport == "acp" else _in_print)(cli, place, model)
        if transcript:
            replace_file(transcript, scrubbed(said, cli.credential, cli.root))
        if breach := place.breach(json_objects(said)):
            raise CliTrouble(guard_lost(breach, "the canary turn", transport))
        if refusal := account_refusal(failure):
            raise CliTrouble(refusal)
        if word in said:
            reason = "the model read a file that it denies"
            break
        if place.ledger.kinds():
            return place.ledger.chats() > 0
        reason = f"the CLI could not do a turn: {failure}" if failure else NO_HOOK
    raise CliTrouble(f"the guard could not be proven over {transport}: {reason}")


def _in_print(cli: ScratchCli, place: Place, model: str) -> tuple[str, str]:
    """Like `_over_acp`, gives the output, and why the turn failed if it did."""
    flags = ["--model", model, "--print", "--trust", "--output-format", "stream-json"]
    reply = cli.call(place, *flags, PROMPT)
    return reply.stdout, reply.failure


def _over_acp(cli: ScratchCli, place: Place, model: str) -> tuple[str, str]:
    failure = ""
    with connect(cli, place, "--model", model) as agent:
        try:
            agent.result("initialize", HELLO)
            session = at(agent.result("session/new", agent.where), "sessionId")
            params = {"sessionId": session, "prompt": [{"type": "text", "text": PROMPT}]}
            agent.result("session/prompt", params, cli.turn_seconds)
        except CliTrouble as error:
            failure = str(error)
    said = "".join(agent.process.heard)
    return said, failure or service_error(json_objects(said)) or ""
