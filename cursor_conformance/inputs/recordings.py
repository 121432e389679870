"""Finds the print-mode events and ACP messages in a log, in whatever a host wrapped them."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..limits import LONGEST_LINE, PastLimit, json_or_text, mib, parse_json

Json = dict[str, Any]

# The events that a turn consists of, each with a key that tells it from a host's own record.
EVENT_KEYS = {
    "system": "subtype",
    "user": "message",
    "thinking": "subtype",
    "assistant": "message",
    "tool_call": "tool_call",
    "interaction_query": "query_type",
    "connection": "subtype",
    "retry": "subtype",
    "result": "is_error",
}
METHOD = re.compile(r"initialize\Z|authenticate\Z|_?(session|cursor|fs|terminal)/")
OPENING = re.compile(r'\{\s*"(type|jsonrpc)"')
# What a new run writes first.
NEW_RUN = re.compile(r'\{"(jsonrpc"|type": ?"system")')
QUOTED = re.compile(r'(?<!\\)"(?:[^"\\]++|\\.)*+"')
STREAMS = ("stdout", "stderr")
TEXT_KEYS = ("text", "chunk", "line", "data", "log", "raw", "message", "msg", "content", "payload")
# Of one line: the places where a message may start, and so the messages that it may hold.
MOST_STARTS = 20


class Line(NamedTuple):
    number: int
    value: Any = None
    # Why it has no value.
    problem: str = ""
    is_past_limit: bool = False
    # What stands there, if it has no value.
    text: str = ""
    # `stdout` or `stderr`, where the log tells.
    stream: str = ""
    # The host's record that it came out of.
    envelope: Json | None = None


def read_recording(path: Path, errors: str = "strict") -> Iterator[Line]:
    """Leaves out blank lines and comments, and ends at a limit. May raise `UnicodeError`."""
    reader = _Reader()
    with path.open("rb") as file:
        is_wide = file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        decoded = io.TextIOWrapper(file, "utf-16" if is_wide else "utf-8", errors)
        try:
            yield from reader.lines(iter(partial(decoded.readline, LONGEST_LINE + 1), ""))
        except PastLimit as limit:
            yield Line(reader.number, problem=str(limit), is_past_limit=True)


def is_event(value: Any) -> bool:
    if not (isinstance(value, dict) and isinstance(kind := value.get("type"), str)):
        return False
    own = value.get(EVENT_KEYS.get(kind, ""))
    if kind in ("user", "assistant"):
        return isinstance(own, dict) and "content" in own
    return own is not None or (kind == "result" and {"subtype", "result"} <= value.keys())


def as_message(value: Any) -> Json | None:
    """A host that uses an SDK may log only the parts that it is handed."""
    match value:
        case {"jsonrpc": _} | {"id": _, "result": {"stopReason": _}}:
            return dict(value)
        case {"id": _, "error": {"code": int(), "message": _}}:
            return dict(value)
        case {"method": str(method), "params": {}} if METHOD.match(method):
            return dict(value)
        case {"update": {"sessionUpdate": _}, "sessionId": _}:
            return {"jsonrpc": "2.0", "method": "session/update", "params": value}
        case {"sessionUpdate": _}:
            return {"jsonrpc": "2.0", "method": "session/update", "params": {"update": value}}
        case {"stopReason": str()} if len(value) == 1:
            return {"jsonrpc": "2.0", "id": None, "result": value}
    return None


def is_own_record(value: Any) -> bool:
    """Whether it is from one of our transcripts, or from the fake's call log."""
    return isinstance(value, dict) and "time_ms" in value and isinstance(value.get("type"), str)


class _Reader:
    def __init__(self) -> None:
        self.number = 0
        self._chats: set[str] = set()
        # In a call log: the calls that asked for the text format, whose stdout holds no message.
        self._text_calls: set[str] = set()
        # The start of a line of stdout, from a host that logs each read as it comes.
        self._unfinished: list[str] = []
        self._last_envelope: Json = {}

    def lines(self, texts: Iterable[str]) -> Iterator[Line]:
        indented: list[str] = []
        size = 0
        for number, text in enumerate(texts, 1):
            text = text.removeprefix("\ufeff")
            if indented and not text.startswith((" ", "\t", "\n", '"', "}", "]")):
                yield from self._document(indented)
                indented = []
            self.number, size = number - len(indented), size * bool(indented) + len(text)
            if size > LONGEST_LINE:
                raise PastLimit(f"longer than the limit of {mib(LONGEST_LINE)}")
            if not (indented or text.rstrip().endswith(("{", "["))):
                yield from self._line(text)
                continue
            indented.append(text)
            if text.startswith(("}", "]")):
                yield from self._document(indented)
                indented = []
        yield from self._document(indented)
        yield from self._end_of_stdout()

    def _document(self, texts: list[str]) -> Iterator[Line]:
        """Indented JSON, whose first line may have a prefix."""
        try:
            value = _parsed("".join([*(first.rstrip()[-1] for first in texts[:1]), *texts[1:]]))
        except ValueError:
            for self.number, text in enumerate(texts, self.number):  # noqa: B020
                yield from self._line(text)
        else:
            yield from self._value(value)

    def _line(self, text: str) -> Iterator[Line]:
        if text.isspace() or not text or text.startswith(("#", "//", "```")):
            return
        try:
            value = _parsed(text := text.rstrip("\r\n"))
        except json.JSONDecodeError as error:
            problem = f"not JSON: {error.msg.removesuffix(' at')} at column {error.pos + 1}"
            found = self._among_text(text)
            yield from self._damaged(text, problem) if found is None else found
        else:
            yield from self._value(value)

    def _damaged(self, text: str, problem: str) -> Iterator[Line]:
        """A run that was killed leaves half a line, to which the next run may append."""
        start = NEW_RUN.search(text, 1)
        rest = text[start.start() :] if start and _is_object(text[start.start() :]) else ""
        yield Line(self.number, problem=problem, text=text.removesuffix(rest))
        yield from self._line(rest)

    def _value(self, value: Any) -> Iterator[Line]:
        found = self._inside(value)
        yield from [Line(self.number, value)] if found is None else found

    def _among_text(self, text: str) -> list[Line] | None:
        """What follows a prefix such as a time. Like `_inside`, None if it has nothing."""
        found, end = None, 0
        for start in islice(re.finditer(r'\{\s*"', text), MOST_STARTS):
            if start.start() < end:
                continue
            try:
                end = json.JSONDecoder().raw_decode(text, start.start())[1]
            except (ValueError, RecursionError):
                if OPENING.match(text, start.start()):
                    break  # A damaged event, whose parts are no events.
                continue
            value = _parsed(text[start.start() : end])
            # In what is left of a damaged event, a shell's `stdout` is not the CLI's.
            is_record = '":' not in text[: start.start()]
            if (lines := self._inside(value, is_record=is_record)) is not None:
                found = [*(found or ()), *lines]
        if found is None and '{\\"' in text and '{"' not in text:  # As in msg="{\"type\"…}".
            with suppress(ValueError):
                return self._inside(list(map(json.loads, QUOTED.findall(text))))
        return found

    def _inside(
        self, value: Any, envelope: Json | None = None, *, is_record: bool = True
    ) -> list[Line] | None:
        """None if the value neither is nor holds anything that passed to or from the CLI."""
        if isinstance(value, str):
            texts = value.split("\n") if '{"' in value or '{ "' in value else ()
            return _joined(map(self._among_text, texts), envelope)
        if isinstance(value, list):
            return _joined((self._inside(item, is_record=is_record) for item in value), envelope)
        if not isinstance(value, dict):
            return None
        chat = str(value.get("session_id"))
        itself = [Line(self.number, value, envelope=envelope)]
        if is_event(value):
            self._chats |= {chat} - {"None"}
            return itself
        # An event of a new kind has the chat's id, and so may a host's envelope.
        may_be_new = "type" in value and chat in self._chats
        if may_be_new and {"subtype", "timestamp_ms"} <= value.keys():
            return itself
        if message := as_message(value):
            return [Line(self.number, message, envelope=envelope)]
        if is_own_record(value) and "call" in value:
            return self._inside_call_record(value)
        if is_own_record(value) and value["type"] in ("to-host", "from-host", "host-stderr"):
            return None
        if is_record and (output := _output_in(value)):
            return [line for stream in output for line in self._read(stream, output[stream], value)]
        inner = (self._inside(item, value, is_record=is_record) for item in value.values())
        found = _joined(inner, value)
        return itself if found is None and may_be_new else found

    def _inside_call_record(self, record: Json) -> list[Line] | None:
        kind, call, text = record["type"], str(record["call"]), str(record.get("text", ""))
        if kind == "turn" and record.get("format") == "text":
            self._text_calls.add(call)
        elif kind == "exit":
            return [*self._end_of_stdout(), Line(self.number, record)]
        elif kind == "stdin" and '"jsonrpc"' in text:
            return self._inside(text, record)
        elif kind == "stderr" or (kind == "stdout" and call not in self._text_calls):
            return list(self._read(kind, text, record))
        return None

    def _read(self, stream: str, chunk: str, envelope: Json) -> Iterator[Line]:
        if stream == "stderr":
            if text := chunk.rstrip("\r\n"):
                yield Line(self.number, None, "this is stderr", False, text, stream, envelope)
            return
        if self._unfinished and OPENING.match(chunk) and self._among_text(chunk):
            yield from self._end_of_stdout()
        self._last_envelope = envelope
        *whole, rest = chunk.split("\n")
        for text in whole:
            self._unfinished.append(text)
            yield from self._end_of_stdout()
        self._unfinished += [rest] if rest else []
        # A host that logs whole lines leaves their line feeds out.
        is_plain = len(self._unfinished) == 1 and not rest.lstrip("\ufeff").startswith("{")
        if is_plain or (len(self._unfinished) == 1 and rest.endswith("}") and _is_object(rest)):
            yield from self._end_of_stdout()

    def _end_of_stdout(self) -> Iterator[Line]:
        pieces, self._unfinished = self._unfinished, []
        text = "".join(pieces).removeprefix("\ufeff")
        for line in self._line(text) if pieces else ():
            yield line._replace(stream="stdout", envelope=self._last_envelope)


def _joined(parts: Iterable[list[Line] | None], envelope: Json | None) -> list[Line] | None:
    found = [part for part in parts if part is not None]
    lines = [line._replace(envelope=line.envelope or envelope) for part in found for line in part]
    return lines if found else None


def _output_in(record: Json) -> dict[str, str]:
    """By stream, the text of a record such as `{"stream": "stderr", "log": "…"}`."""
    texts = {key: text for key, text in record.items() if isinstance(text, str)}
    labels = [texts[key].lower() for key in texts if key not in TEXT_KEYS]
    if (key := next(filter(texts.__contains__, TEXT_KEYS), None)) and {*labels} & {*STREAMS}:
        return {next(label for label in labels if label in STREAMS): texts[key]}
    return {stream: texts[stream] for stream in STREAMS if stream in texts}


def _is_object(text: str) -> bool:
    return isinstance(json_or_text(text), dict)


def _parsed(text: str) -> Any:
    try:
        return parse_json(text)
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise PastLimit("a number has too many digits") from None
