"""Makes a scenario of a log's turns: how each ends, and what a host then owes its user."""

import json
import os
import re
from typing import Any

from fake_cursor_agent.interface import (
    RecordedCall,
    best_fit,
    load_profile,
    recorded_calls,
    shape,
    versions,
)

from ..inputs.recordings import Json
from ..inputs.variables import escaped
from ..judge.attempts import at, service_error
from ..judge.rules.usage import USAGE_KEYS
from ..judge.texts import SHORTEST_MATCH
from ..scrubbing import Scrubber
from .steps import Steps, Text
from .turns import SIGNED_OUT, Log, LoggedTurn, Step

USUAL_RESULT = {"type", "subtype", "duration_ms", "duration_api_ms", "is_error", "result"}
USUAL_RESULT |= {"session_id", "request_id", "usage"}
COUNTS = USAGE_KEYS | {"reasoning": "reasoningTokens"}
SERVICE_FAILURE = re.compile(r"((Non)?Retriable|ActionRequired)Error: .+")
KILLED = (-9, 137)
# So that it fits in an argument, even at four bytes a character.
LONGEST_PROMPT = 25_000
NO_PROMPT, NO_REPLY = "(The log does not have the prompt.)", "(The log does not have the reply.)"
# The fake opens a picture that the prompt names, even outside the workspace.
OUTSIDE = re.compile(r"(?<![\w.-])/|\.\./")
PICTURE = re.compile(r"(?i)\.(?=(png|jpe?g|gif|webp)\b)")
AGENT_DIES = {
    "prompt": "(This turn ends the CLI, so that the host has to load the chat for the next.)",
    "steps": ["kill"],
    "expect": {"ok": False},
}


class Importer:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.notes = log.notes
        self._cli: Json = {}
        self._needs_acp = False
        self._passages: list[list[Json]] = []
        self._calls = {id(turn): _calls_in(turn) for turn in log.turns}
        self._playable = self._fit()

    def scenario(self, title: str, everything: Any) -> Json:
        """`everything` is all that was read, in which secrets are looked for."""
        turns: list[Json] = []
        for logged in self.log.turns:
            turn = self._turn(logged)
            if logged.is_retry and turns and turns[-1]["expect"]["ok"] is False:
                turns[-1].setdefault("retries", []).append({"steps": turn["steps"]})
                # A host may give up sooner.
                turns[-1]["expect"] = {"ok": False if turn["expect"]["ok"] is False else None}
                continue
            if logged.follows_a_load or any(m == "session/load" for m, _ in logged.refusals):
                first = {"prompt": NO_PROMPT, "steps": [{"say": NO_REPLY}], "expect": {"ok": True}}
                turns += [] if turns else [first]
                has_died = turns[-1]["expect"]["ok"] is False
                turns += [] if has_died else [AGENT_DIES]
            turns.append(turn)
        data: Json = {"title": title}
        if self._needs_acp:
            data["transports"] = ["acp"]
        elif len(turns) > 1 and self._cannot_load_a_session():
            data["transports"] = ["print"]
        data |= {"cli": self._cli} if self._cli else {}
        data["turns"] = turns
        wholes = ["".join(map(_said_in, steps)) for steps in self._passages]
        folders = dict.fromkeys(self.log.workspaces, "$workspace")
        scrubber = Scrubber([everything, data, wholes], os.environ, folders, escaped)
        for steps, whole in zip(self._passages, wholes, strict=True):
            # If something private lies across the steps, the first takes the whole text.
            if scrubber.text(whole) != "".join(scrubber.text(_said_in(step)) for step in steps):
                for step in steps:
                    step[next(iter(step))] = {"pieces": [whole]} if step is steps[0] else ""
        data = dict(scrubber.data(data))
        for turn in data["turns"]:
            _finish_expectation(turn["expect"], turn["steps"])
        return data

    def _cannot_load_a_session(self) -> bool:
        version = self._cli.get("version")
        return bool(version and load_profile(version)["quirks"]["acp-load"]["value"] == "fails")

    def _fit(self) -> set[int]:
        """The calls that ordinary steps play key for key. One is tried of each shape."""
        alike: dict[str, list[RecordedCall]] = {}
        for turn in self.log.turns:
            for call in () if turn.is_history else self._calls[id(turn)]:
                alike.setdefault(json.dumps(shape([call.step, call.messages])), []).append(call)
        if not alike:
            return set()
        try:
            fit = best_fit([calls[0] for calls in alike.values()])
        except ValueError:  # The fake could not play one of them.
            return set()
        if fit.version != versions()[-1]:
            self._cli["version"] = fit.version
        groups = zip(alike.values(), fit.matches, strict=True)
        return {id(call) for calls, is_same in groups if is_same for call in calls}

    def _turn(self, turn: LoggedTurn) -> Json:
        calls = [c for c in self._calls[id(turn)] if turn.is_history or id(c) in self._playable]
        failure = _take_service_error(turn)
        made = Steps(turn, calls)
        steps = made.all()
        for step in steps:
            step.value = "\n".join(step.value) if step.name == "stderr" else step.value
        end = next((n for n, step in enumerate(steps) if step.name == "finish"), len(steps))
        steps, after = steps[:end], steps[end + 1 :]
        written: Json = {"prompt": self._prompt(turn.prompt), "steps": steps}
        expect: Json = {"ok": False}
        if failure:
            text = failure.strip().removeprefix("Error: ")
            steps.append(Step("error", {"text": text, "acp_text": failure}))
        elif turn.refusals and not turn.has_begun:
            pass
        elif not self.log.has_cli_side and self.log.has_host_side:
            self.notes["The log has only the host's side, so the reply is made up."] = None
            steps.append(Step("say", NO_REPLY))
            expect = {"ok": True, "text": NO_REPLY}
        elif turn.ending is None:
            self._fail(turn, steps)
        elif ending := self._abnormal(turn.ending):
            steps += [ending, *after, _exit(turn.exit)] if ending.name == "event" else [ending]
        else:
            reply = self._result(turn, made.segments, written)
            is_plain_success = not turn.exit and turn.ending.get("subtype", "success") == "success"
            expect = {"ok": True if is_plain_success and reply is not None else None, "text": reply}
            if turn.exit or any(step.name != "stderr" for step in after):
                steps.append(Step("finish", None))
            steps += after
            if turn.exit:
                steps.append(_exit(turn.exit))
        if turn.refusals:
            expect = self._refusals(turn, steps, expect)
        written["steps"] = [s.name if s.value is None else {s.name: s.value} for s in steps]
        passages: dict[tuple[str, int], list[Json]] = {}
        for step, shown in zip(steps, written["steps"], strict=True):
            if step.passage is not None:
                passages.setdefault((step.name, step.passage), []).append(shown)
        self._passages += [parts for parts in passages.values() if len(parts) > 1]
        return written | {"expect": expect}

    def _prompt(self, prompt: str) -> str:
        if len(prompt) > LONGEST_PROMPT:
            self.notes[f"A prompt was cut to its last {LONGEST_PROMPT:,} characters."] = None
        lines = prompt[-LONGEST_PROMPT:].replace("\0", "").split("\n")
        safe = "\n".join(PICTURE.sub("_", each) if OUTSIDE.search(each) else each for each in lines)
        return safe if safe.strip() else NO_PROMPT

    def _fail(self, turn: LoggedTurn, steps: list[Step]) -> None:
        """Ends a turn that has no result."""
        if turn.exit is None:
            note = (
                "A turn has no result, so it fails with status 1. Give --exit if you know better."
            )
            self.notes[note] = None
        cause = steps[-1].value if steps and steps[-1].name == "stderr" else ""
        ending = _exit(turn.exit)
        if cause and not turn.has_begun and ending.name == "exit":
            earlier = [step.value for step in steps if step.name in ("stderr", "raw")]
            steps[:] = [Step("refuse", {"text": "\n".join(earlier), "exit": ending.value})]
        elif ending.value == 1 and SERVICE_FAILURE.fullmatch(cause):
            steps[-1] = Step("error", {"text": cause})
        else:
            steps.append(ending)

    def _abnormal(self, ending: Json) -> Step | None:
        if ending.get("type") == "result":
            return Step("event", ending) if ending.get("is_error") else None
        if (reason := at(ending, "result", "stopReason")) == "end_turn":
            return None
        self._needs_acp = True
        if "error" in ending:
            return Step("acp_error", _error(ending["error"]))
        return Step("stop_reason", str(reason))

    def _result(self, turn: LoggedTurn, segments: list[str], written: Json) -> str | None:
        """Adds what only the result event has. Gives the text that every host must show."""
        result, steps = turn.ending or {}, written["steps"]
        if "result" in result and result.get("type") == "result":
            own = {key: result[key] for key in result if key not in USUAL_RESULT}
            text, said = result["result"], "".join(segments)
            has_start = any(message.get("subtype") == "init" for message in turn.messages)
            if isinstance(text, str) and text != said and text.endswith(said) and not has_start:
                lost = Text("say", [text.removesuffix(said)], is_streamed=False)
                steps[:0] = [lost.step(), *[Step("end_segment", None)] * bool(said)]
                segments = segments or [text]
            elif text != said:
                own["result"] = text
            if result.get("subtype", "success") != "success":
                own["subtype"] = result["subtype"]
            usage = result.get("usage")
            counts = {name: at(usage, key) for name, key in COUNTS.items()}
            counts = {name: n for name, n in counts.items() if type(n) is int and 0 <= n < 2**53}
            if isinstance(usage, dict) and len(counts) == len(usage) >= len(USAGE_KEYS):
                written["usage"] = counts
            else:
                own["usage"] = usage
            steps += [Step("result", own)] if own else []
            if "result" in own and segments:
                return ""  # Either text will do, and the rules see to that.
        return next((segment for segment in reversed(segments) if segment.strip()), None)

    def _refusals(self, turn: LoggedTurn, steps: list[Step], expect: Json) -> Json:
        """The agent refused to start or to open a session."""
        codes = {at(error, "code") for _, error in turn.refusals if isinstance(error, dict)}
        if codes == {SIGNED_OUT} and len(self.log.turns) == 1 and not turn.has_begun:
            self._cli |= {"account": "logged-out", "authenticate": "fails"}
            return expect
        self._needs_acp = True
        errors = self._cli.setdefault("acp_errors", {})
        for method, error in turn.refusals:
            times = errors.get(method, {}).get("times", 0) + 1
            errors[method] = _error(error) | ({"times": times} if turn.has_begun else {})
        is_only_a_load = {method for method, _ in turn.refusals} == {"session/load"}
        if is_only_a_load and not turn.has_begun:
            steps.append(Step("say", NO_REPLY))
        elif not turn.has_begun:
            return expect
        return expect | {"ok": None}  # A host may go on in a new session, or give up.


def _said_in(step: Json) -> str:
    """The text of a `say` or a `think`."""
    [value] = step.values()
    return "".join(value["pieces"] if isinstance(value, dict) else value)


def _calls_in(turn: LoggedTurn) -> list[RecordedCall]:
    """Those that have a step."""
    messages = turn.messages
    if turn.is_history:
        messages = json.loads(
            json.dumps(messages).replace('"toolCallId": "replay-', '"toolCallId": "')
        )
    return [call for call in recorded_calls(messages) if call.step]


def _take_service_error(turn: LoggedTurn) -> str | None:
    """Over ACP, the closing chunk may be a failure. It is then emptied."""
    if at(turn.ending, "result", "stopReason") != "end_turn" or not service_error(turn.messages):
        return None
    chunk = next(each for each in reversed(turn.messages) if service_error([each]))
    content = chunk["params"]["update"]["content"]
    text, content["text"] = str(content["text"]), ""
    return text


def _error(error: Any) -> Json:
    code, message = at(error, "code"), at(error, "message")
    known: Json = {"code": code} if type(code) is int and abs(code) < 2**31 else {}
    known |= {"message": str(message)} if message else {}
    return known | ({"data": at(error, "data")} if at(error, "data") is not None else {})


def _exit(status: int | None) -> Step:
    if status in KILLED:
        return Step("kill", None)
    # Python gives a signal's number with a minus, and Windows has statuses beyond a byte.
    return Step("exit", 1 if status is None else min(status if status >= 0 else 128 - status, 255))


def _finish_expectation(expect: Json, steps: list[Any]) -> None:
    """The rules hold a host to the whole reply, so a few words of its end do here."""
    reply = expect.pop("text", None) or ""
    phrases = re.findall(
        r"[^\x00-\x1f\x85\u2028\u2029\ufeff$]+", re.sub(r"\$\S+", "$", reply[-999:])
    )
    if end := next((phrase.strip() for phrase in reversed(phrases) if phrase.strip()), ""):
        expect["text"] = {"contains": end if len(end) <= 60 else end[-60:].split(" ", 1)[-1]}
        # The rules take so short a repeat for chance. The model may have repeated it itself.
        said = "".join(_said_in(s) for s in steps if isinstance(s, dict) and "say" in s)
        if reply.strip() == end and said.count(end) <= 1 and 1 < len(end) < SHORTEST_MATCH:
            expect["text"]["excludes"] = [end + gap + end for gap in ("", "\n", "\n\n")]
