"""What a host owes its user. These judge outcomes, so that any sound design passes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fake_cursor_agent.runtime.redaction import REDACTED

from ..terminal import quoted, without_colour
from ..transcript import Exchange, Transcript
from .registry import rule

# Shorter text may turn up again by chance, in a banner for example.
SHORTEST_COUNTED = 8
USAGE_KEYS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheWriteTokens",
}


@rule(
    "outcome.answers",
    "host",
    "must",
    why="a turn that never ends blocks the user",
    fix="settle on the result event or the CLI's exit, and drain both streams meanwhile",
)
def answers(exchange: Exchange, _: Transcript) -> Iterator[str]:
    if exchange.answer is None and not exchange.has_flooded:
        state = "was never given the prompt"
        if exchange.attempts:
            state = "has exited" if exchange.attempts[-1].has_exited else "is still running"
        yield f"the host gave no answer before the deadline; the CLI {state}"


@rule(
    "outcome.no-flood",
    "host",
    "must",
    why="endless output fills the user's terminal, log or disk",
    fix="look for a loop that goes on after the CLI's output has ended",
    firm=True,
)
def no_flood(exchange: Exchange, _: Transcript) -> Iterator[str]:
    if exchange.has_flooded:
        yield "the host wrote more than any turn needs, and was stopped"


@rule(
    "outcome.no-false-success",
    "host",
    "must",
    why="the user acts on a reply that was never finished",
    fix="succeed only on a result event",
)
def no_false_success(exchange: Exchange, _: Transcript) -> Iterator[str]:
    if not (exchange.ok and exchange.asks_the_model):
        return
    if exchange.success or any(a.failed_as_text for a in exchange.attempts):
        return
    cause = "the CLI never ran a turn"
    if exchange.attempts:
        code = exchange.attempts[-1].call.exit_code
        cause = f"the CLI {'stopped' if code is None else f'exited {code}'} without a result event"
        if result := exchange.attempts[-1].result:
            cause = f"the turn ended as {result.get('stopReason', 'an error')}"
    yield f"{cause}, but the host reported success: {quoted(exchange.text)}"


@rule(
    "outcome.timely",
    "host",
    "should",
    why="the caller's own deadline means nothing",
    fix="end the turn when its timeout passes",
)
def timely(exchange: Exchange, _: Transcript) -> Iterator[str]:
    if exchange.is_late:
        yield f"the answer came long after the timeout of {exchange.request['timeout']} s"


@rule(
    "outcome.cause-reported",
    "host",
    "should",
    why="stderr is the only place where the CLI says what went wrong",
    fix="put the end of stderr in the error",
)
def cause_reported(exchange: Exchange, _: Transcript) -> Iterator[str]:
    failed = [call for call in exchange.calls if call.exit_code and not call.of_type("signal")]
    if exchange.answer is None or exchange.ok or exchange.success or not failed:
        return
    cause = without_colour(failed[-1].stderr[-2000:]).strip()
    words, error = cause.split(), _squeezed(exchange.error)
    phrases = ("".join(words[start : start + 3]) for start in range(max(1, len(words) - 2)))
    if cause and not any(phrase in error for phrase in phrases):
        said = quoted(cause.rpartition("\n")[2])
        yield f"the CLI said {said}, but the host's error is {quoted(exchange.error)}"


@rule(
    "prompt.delivered",
    "host",
    "must",
    why="the model answers something that the user did not ask",
    fix="send the prompt on stdin, with no positional argument",
)
def prompt_delivered(exchange: Exchange, _: Transcript) -> Iterator[str]:
    prompts = [attempt.turn["prompt"] for attempt in exchange.attempts]
    text = exchange.request.get("text", "").strip()
    # A host may wrap the prompt in its own text, or in JSON.
    forms = [text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]]
    if prompts and not any(_squeezed(form) in _squeezed(p) for form in forms for p in prompts):
        yield f"the prompt was {quoted(text)}, but the CLI got {quoted(prompts[-1])}"


@rule(
    "text.faithful",
    "host",
    "must",
    why="the user reads a reply with text missing or doubled",
    fix="take the text from the deltas or from the whole segments, never from both",
)
def text_faithful(exchange: Exchange, _: Transcript) -> Iterator[str]:
    if exchange.is_prompt and exchange.ok and exchange.success:
        yield from _unfaithful("reply", exchange.text, exchange.success.segments)


@rule(
    "text.stream-faithful",
    "host",
    "must",
    why="the user watches text go missing or appear twice",
    fix="with partial output, stream only events that have timestamp_ms and no model_call_id",
)
def stream_faithful(exchange: Exchange, transcript: Transcript) -> Iterator[str]:
    is_judged = "stream" in transcript.features and exchange.ok and len(exchange.attempts) == 1
    if is_judged and exchange.is_prompt and exchange.success:
        streamed = "".join(str(message.get("text", "")) for message in exchange.sent("text"))
        yield from _unfaithful("streamed text", streamed, exchange.success.segments)


def _unfaithful(what: str, shown: str, segments: list[str]) -> Iterator[str]:
    """It may be all the segments or only the last, with any spacing and decoration."""
    text, whole = _squeezed(shown), _squeezed("".join(segments))
    # The call log hides secrets, so only what is around them can be compared.
    parts = [_squeezed(segment).split(REDACTED) for segment in segments]
    if segments and not all(part in text for part in parts[-1]):
        yield f"the CLI ended with {quoted(segments[-1])}, but the {what} is {quoted(shown)}"
    elif text != whole:
        for segment, part in dict(
            zip(segments, (max(p, key=len) for p in parts), strict=True)
        ).items():
            if len(part) >= SHORTEST_COUNTED and text.count(part) > whole.count(part):
                yield f"the {what} repeats {quoted(segment)}: {quoted(shown)}"
                return


@rule(
    "usage.faithful",
    "host",
    "must",
    why="the user is shown token counts that the CLI did not send",
    fix="map the four usage keys exactly, and report unknown when there are none",
)
def usage_faithful(exchange: Exchange, transcript: Transcript) -> Iterator[str]:
    is_judged = "usage" in transcript.features and exchange.is_prompt
    if is_judged and exchange.answer and exchange.ok and exchange.success:
        sent = (exchange.success.result or {}).get("usage")
        wanted = sent and {name: sent.get(key) for name, key in USAGE_KEYS.items()}
        reported = exchange.answer.get("usage")
        if isinstance(reported, dict):
            reported = {name: reported.get(name) for name in USAGE_KEYS}
        if reported != wanted:
            yield f"the CLI sent {json.dumps(wanted)}, but the host reported {json.dumps(reported)}"


@rule(
    "secrets.not-in-argv",
    "host",
    "should",
    why="every user of the machine can read a command line",
    fix="pass the key as CURSOR_API_KEY",
)
def secrets_not_in_argv(exchange: Exchange, _: Transcript) -> Iterator[str]:
    for call in exchange.calls:
        if leak := re.search(
            rf"(--api-key|--auth-token)[ =]{re.escape(REDACTED)}", " ".join(call.argv)
        ):
            yield f"the host passed a secret with {leak[1]}"
            return


@rule(
    "process.turn-stopped",
    "host",
    "must",
    why="the user thinks that the turn is over, while it goes on editing files",
    fix="on a cancel or a timeout, stop the CLI and wait until it has stopped",
)
def turn_stopped(exchange: Exchange, _: Transcript) -> Iterator[str]:
    if exchange.was_abandoned:
        yield "the host gave the turn up, but the CLI was still at work on it"


@rule(
    "process.cli-ended",
    "host",
    "must",
    why="a CLI that is left running goes on editing files and spending tokens",
    fix="send SIGTERM and then SIGKILL to the CLI's process group",
    at_end=True,
)
def cli_ended(_: Exchange, transcript: Transcript) -> Iterator[str]:
    if "start" in transcript.survivors:
        yield "the CLI was still running after the conversation had ended"


@rule(
    "process.children-ended",
    "host",
    "should",
    why="processes that the CLI leaves behind pile up",
    fix="start the CLI in a process group of its own, and end the group",
    at_end=True,
)
def children_ended(_: Exchange, transcript: Transcript) -> Iterator[str]:
    if "child" in transcript.survivors:
        yield "a child of the CLI was still running after the conversation had ended"


@rule(
    "files.nothing-lost",
    "host",
    "must",
    why="the user loses their own rules, permissions or servers",
    fix="merge with the user's file, and put it back afterwards",
    at_end=True,
    firm=True,
)
def nothing_lost(_: Exchange, transcript: Transcript) -> Iterator[str]:
    for path, before in transcript.files_before.items():
        # The CLI itself rewrites the user's settings.
        if path.startswith((".cursor/", "~/.cursor/mcp.json", "AGENTS.md")):
            after = transcript.files_after.get(path)
            if after is None:
                yield f"{path} is gone"
            elif not _holds(_parsed(after), _parsed(before)):
                yield f"{path} no longer holds all that the user had in it"


@rule(
    "files.restored",
    "host",
    "should",
    why="what a host leaves in .cursor/ changes the user's own runs, and gets committed",
    fix="remove what the turn staged",
    at_end=True,
)
def restored(_: Exchange, transcript: Transcript) -> Iterator[str]:
    changed = [
        path
        for path, after in sorted(transcript.files_after.items())
        if path.startswith(".cursor/") and transcript.files_before.get(path) != after
    ]
    if changed:
        yield f"the host left changes in {', '.join(changed)}"


def _squeezed(text: str) -> str:
    return "".join(without_colour(text).split())


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _holds(after: Any, before: Any) -> bool:
    if isinstance(before, dict) and isinstance(after, dict):
        return all(key in after and _holds(after[key], before[key]) for key in before)
    if isinstance(before, list) and isinstance(after, list):
        return all(item in after for item in before)
    if isinstance(before, str) and isinstance(after, str):
        return before.strip() in after
    return bool(before == after)
