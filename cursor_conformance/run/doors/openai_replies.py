"""Reads the body of an OpenAI-compatible response as the official client does. No I/O."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile

from ...limits import json_or_text, parse_json, texts_in
from .door import Message
from .server import Failed, garbage

# A server that gives one of these has said that the reply is not whole.
UNFINISHED = ("length", "content_filter", "error")


def plain(lines: Iterable[str]) -> Message:
    match completion := _object("".join(lines), "a chat completion"):
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return _done(_text(message), choice.get("finish_reason"), completion.get("usage"))
    raise garbage("a chat completion", completion)


def streamed(lines: Iterable[str], tell: Callable[[Message], None]) -> Message:
    """A stream that ends with no finish reason and no error is a success."""
    said, reason, usage = [], None, None
    first = next(lines := dropwhile(str.isspace, lines), "")
    for data in _events(chain([first], lines)):
        if data.startswith("[DONE]"):
            break
        chunk = _object(data, "a chunk of a chat completion")
        usage = chunk.get("usage") or usage
        match chunk.get("choices"):
            case [dict(choice), *_]:
                reason = choice.get("finish_reason") or reason
                if isinstance(delta := choice.get("delta"), dict) and (text := _text(delta)):
                    said.append(text)
                    tell({"type": "text", "text": text})
    done = _done("".join(said), reason, usage) | ({} if reason else {"ended_in_silence": True})
    return done | ({"not_a_stream": True} if first.lstrip().startswith("{") else {})


def models(lines: Iterable[str]) -> Message:
    listing = _object("".join(lines), "a list of models")
    with suppress(KeyError, TypeError):
        return {"text": "", "data": {str(model["id"]): "live" for model in listing["data"]}}
    raise garbage("a list of models", listing)


def error_in(lines: Iterable[str]) -> str:
    return _cause(json_or_text("".join(lines)))


def _cause(error: object) -> str:
    """The message as it was written, and then whatever other text the error has."""
    return " ".join(filter(None, texts_in(error)))


def _events(lines: Iterable[str]) -> Iterator[str]:
    """The data of each server-sent event. One that no blank line ends is dropped."""
    data: list[str] = []
    for line in lines:
        name, _, value = line.removesuffix("\n").partition(":")
        if name == "data":
            data.append(value.removeprefix(" "))
        elif line == "\n":
            event, data = "\n".join(data), []
            if event:
                yield event


def _object(text: str, what: str) -> Message:
    with suppress(ValueError):
        if isinstance(value := parse_json(text.removeprefix("\ufeff")), dict):
            if value.get("error"):
                raise Failed(_cause(value["error"]) or json.dumps(value["error"]))
            return value
    raise garbage(what, text)


def _text(message: Message) -> str:
    match message.get("content"):
        case str(text):
            return text
        case list(parts):
            texts = (p for p in parts if isinstance(p, dict) and p.get("type", "text") == "text")
            return "".join(str(part.get("text", "")) for part in texts)
        case None:
            return ""
    raise garbage("a message whose content is text", message)


def _done(text: str, reason: object, usage: object) -> Message:
    if reason in UNFINISHED:
        raise Failed(f"the reply ended as {reason}: {text}")
    if not isinstance(usage, dict):
        return {"text": text, "usage": None}
    details = usage.get("prompt_tokens_details")
    counts = {"all_input": usage.get("prompt_tokens"), "output": usage.get("completion_tokens")}
    cached = details.get("cached_tokens") if isinstance(details, dict) else None
    return {"text": text, "usage": counts | {"cache_read": cached}}
