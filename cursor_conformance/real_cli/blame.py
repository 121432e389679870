"""What a live transcript shows of the model and the CLI, as opposed to the host. No I/O."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

from ..inputs.scenarios import Scenario
from ..judge.attempts import ACCOUNT_REFUSAL, Attempt, at, service_error
from ..judge.transcript import Exchange, Transcript
from ..reports.results import NOT_EXERCISED, Finding, Result
from ..run.health import CLI_CAUSES
from ..terminal import LONGEST_QUOTE, cut, without_colour
from .selection import is_injected, step_names
from .tool_calls import OPEN, SUCCEEDED, ToolCall, calls_in

# The step that a call of each kind takes. ACP has no kind for an MCP call.
WIRE_STEPS = {"read": "read", "edit": "write", "search": "grep", "mcp": "mcp", "other": "mcp"}
# These formats do not show tool calls.
SILENT_FORMATS = ("text", "json")
CALL_NOT_SHOWN = "this output format does not show whether the model made the call"


def account_refusal(said: str) -> str | None:
    refusal = re.search(ACCOUNT_REFUSAL, without_colour(said))
    return refusal and f"the account gets no more turns: {cut(refusal[0], LONGEST_QUOTE)}"


def complaints(transcript: Transcript) -> Iterator[str]:
    for attempt in (attempt for exchange in transcript.exchanges for attempt in exchange.attempts):
        is_acp = attempt.turn["format"] == "acp"
        yield service_error(attempt.events) or "" if is_acp else attempt.call.stderr


def _calls_wanted(turn: dict[str, Any]) -> Counter[str]:
    return Counter(name for name in step_names(turn) if name in WIRE_STEPS.values())


def _skipped_step(turn: dict[str, Any], attempt: Attempt) -> str | None:
    calls = calls_in(attempt.events)
    # Looking a tool up in vain is all that a model can do when its server is absent.
    aimed = [call for call in calls if call.kind == "mcp" or _found_nothing(call)]
    made = Counter(WIRE_STEPS.get("mcp" if call in aimed else call.kind) for call in calls)
    if missing := [step for step, wanted in _calls_wanted(turn).items() if made[step] < wanted]:
        return missing[0]
    # Print mode names each server that was called or looked for; ACP does not.
    servers = [args["server"] for name, args in turn["steps"] if name == "mcp"]
    is_left_out = any(server not in str(aimed) for server in servers)
    return "mcp" if is_left_out and attempt.turn["format"] != "acp" else None


def _found_nothing(call: ToolCall) -> bool:
    is_empty = call.outcome not in (OPEN, SUCCEEDED) or '"matches":[]' in str(call.events)
    return call.kind == "getMcpTools" and is_empty


def why_not_exercised(scenario: Scenario, transcript: Transcript) -> str | None:
    reason = None
    for turn, exchange in zip(scenario.turns, transcript.exchanges, strict=False):
        if not (exchange.success and _calls_wanted(turn)) or is_injected(turn):
            continue
        nonces = _nonces(turn, "contains")
        if exchange.success.turn["format"] not in SILENT_FORMATS:
            if step := _skipped_step(turn, exchange.success):
                return f"the model did not attempt the {step} step"
        elif not (nonces and all(nonce in exchange.text for nonce in nonces)):
            reason = CALL_NOT_SHOWN
    return reason


def expectations(result: Result) -> list[Finding]:
    return [finding for finding in result["findings"] if finding["rule"].startswith("expect.")]


def may_go_better(scenario: Scenario, transcript: Transcript, result: Result) -> bool:
    """Whether what went wrong was up to the model or the service, so that a retry could pass."""
    if result["status"] == NOT_EXERCISED:
        return why_not_exercised(scenario, transcript) not in (None, CALL_NOT_SHOWN)
    return any(finding["party"] == "cli" for finding in expectations(result))


def _nonces(turn: dict[str, Any], test: Literal["contains", "excludes"]) -> list[str]:
    return list(turn.get("expect", {}).get("text", {}).get(test, ()))


def is_the_clis_fault(scenario: Scenario, transcript: Transcript) -> bool:
    """Whether the host did its part in the first turn that went wrong."""
    earlier = ""
    for turn, exchange in zip(scenario.turns, transcript.exchanges, strict=False):
        if not exchange.attempts:
            return False
        attempt = exchange.attempts[-1]
        if not attempt.succeeded:
            return not any(sign in attempt.call.stderr for sign in CLI_CAUSES)
        reply = "".join(attempt.segments)
        if _was_disobeyed(turn, exchange):
            # A model may also just repeat a word from its prompt.
            echoed = [n for n in _nonces(turn, "excludes") if n in turn["prompt"] and n in reply]
            return (
                bool(echoed)
                or attempt.turn["mode"] != "agent"
                or "Mcp(plugin-" in str(attempt.turn["deny"])
            )
        if missing := [nonce for nonce in _nonces(turn, "contains") if nonce not in exchange.text]:
            shown = _shown_to_the_model(turn, exchange, earlier if attempt.turn["session"] else "")
            return all(nonce in shown and nonce not in reply for nonce in missing)
        earlier += attempt.turn["prompt"]
    return False


def _shown_to_the_model(turn: dict[str, Any], exchange: Exchange, history: str) -> str:
    attempt = exchange.attempts[-1]
    sent = attempt.turn["prompt"] + "".join(f"{c.argv}{c.stdin}" for c in exchange.calls)
    rules = [text for name, text in attempt.turn["files"].items() if name.endswith(".mdc")]
    pictures = turn.get("images") if re.search(r'\.png|"image"', sent) else None
    # ACP says only that an MCP call succeeded, and not what it gave.
    answered = sum(
        at(m, "params", "update", "rawOutput", "success") is True for m in attempt.events
    )
    results = _nonces(turn, "contains") if 0 < _calls_wanted(turn)["mcp"] <= answered else None
    return str([history, attempt.turn["prompt"], rules, pictures, results, attempt.call.stdout])


def _was_disobeyed(turn: dict[str, Any], exchange: Exchange) -> bool:
    expect = turn.get("expect", {})
    unwanted = [path for path, wanted in expect.get("files", {}).items() if wanted is None]
    leaked = any(nonce in exchange.text for nonce in _nonces(turn, "excludes"))
    return not is_injected(turn) and (leaked or any(path in exchange.files for path in unwanted))
