"""Ask a model for JSON that fits a schema, and take it out of the reply.

The data is the whole answer, if that is JSON. Otherwise it is the last fenced block, even a broken
one. With no fence, the answer must hold exactly one value: an object anywhere, or an array or a
scalar on lines of its own. So `see [1]` is not data. After a repair, the result's text holds both
replies and its usage is their sum.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from .. import limits
from ..config.documents import parse_json
from ..errors import ErrorKind, TurnError, invalid
from ..settings import Settings
from ..text import plain
from .conversation import Conversation
from .progress import Progress
from .request import Request

_INSTRUCTION = "Give as your final answer only a JSON value that fits this JSON Schema:"

# Backticks between quotes on one line may be data.
_FENCE = re.compile(r'".*"|(?P<fence>```[a-zA-Z]*)')
# Where a value may start. Prose has brackets too, as in "see [note]" and "Dear {name}".
_START = re.compile(
    r"""^(?P<line> [^\n\[{]++ | [ \t]*+ ".*" [ \t\r]*+ )$
      | (?P<object> \{ (?= \s*+["}] | [^{}:]*+: ) )
      | (?P<indent> ^[ \t]*+ )? \[ (?P<flat> (?: [^\[\]{}"]*+ | [^\W\d][^\[\]{}]*+ ) \] )?""",
    re.MULTILINE | re.VERBOSE,
)
_LINE_END = re.compile(r"(?m)[ \t\r]*$")
_QUOTE_CHARACTERS = 200


class Schema:
    """A JSON Schema that is known to be usable. It can refer only to itself."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        try:
            self._text = json.dumps({**schema}, allow_nan=False)
            if len(self._text) > limits.SCHEMA_BYTES:
                raise invalid(f"the schema is larger than {limits.in_words(limits.SCHEMA_BYTES)}")
            schema = parse_json(self._text)
            kind = validators.validator_for(schema, Draft202012Validator)
            kind.check_schema(schema)
            root = DRAFT202012.detect(schema).create_resource(schema)
            # An empty registry, because the default one would fetch a remote reference.
            registry: Registry[Any] = Registry()
            _check_references(root, registry.resolver_with_root(root))
        except SchemaError as error:
            raise invalid(f"the schema is not valid: {_brief(error)}") from None
        except (AttributeError, RecursionError, TypeError, ValueError) as error:
            raise invalid(f"the schema is not a JSON Schema object: {error}") from None
        self._validator = kind(schema, registry=registry)

    async def answer(
        self, conversation: Conversation, request: Request, settings: Settings, progress: Progress
    ) -> None:
        """Take the turn and, if its answer does not fit, one more that may only correct that."""

        async def ask(request: Request) -> None:
            prompt = f"{request.prompt}\n\n{_INSTRUCTION}\n{self._text}"
            await conversation.take_turn(replace(request, prompt=prompt), settings, progress)

        try:
            await ask(request)
            try:
                progress.data = self.extract(progress.final)
                return
            except TurnError as error:
                misfit = error.message
            progress.reject()
            progress.begin_again()
            try:
                await ask(_repair(request, misfit))
            except TurnError as error:
                raise TurnError(error.kind, f"{misfit}. Asking again failed: {error}") from None
            progress.data = self.extract(progress.final)
        except BaseException:
            progress.reject()  # Also after a cancel: a reply that was not checked is no success.
            raise

    def extract(self, reply: str) -> Any:
        data = _json_in(reply)
        try:
            error = best_match(self._validator.iter_errors(data))
        except (ArithmeticError, RecursionError, Unresolvable) as cause:
            raise _bad_reply(f"cannot be checked against the schema: {cause}") from None
        if error:
            raise _bad_reply(f"does not fit the schema: {_brief(error)}")
        return data


def _repair(request: Request, misfit: str) -> Request:
    """It is read-only and has none of the caller's tools, so no work can be done twice."""
    return replace(
        request,
        prompt=f"Your answer cannot be used, because {misfit}\nCorrect it, and use no tools.",
        images=(),
        read_only=True,
        mcp_config=None,
        functions=(),
        tools_when_read_only=False,
        on_permission=None,
        on_plan=None,
        on_questions=None,
    )


def _check_references(resource: Any, resolver: Any) -> None:
    keywords = resource.contents if isinstance(resource.contents, dict) else {}
    for reference in filter(None, map(keywords.get, ("$ref", "$dynamicRef"))):
        try:
            resolver.lookup(reference)
        except Unresolvable:
            raise invalid(
                f"the $ref {reference!r} is not in the schema, and is never fetched"
            ) from None
    for part in resource.subresources():
        _check_references(part, resolver.in_subresource(part))


def _json_in(reply: str) -> Any:
    with suppress(RecursionError, ValueError):
        return _loads(reply)
    # A model that corrects itself means its last block, even if that one is broken.
    fences = [match for match in _FENCE.finditer(reply) if match["fence"]]
    ends = [*(fence.start() for fence in fences[1::2]), len(reply)]
    blocks = [reply[fence.end() : end] for fence, end in zip(fences[::2], ends, strict=False)]
    candidates = blocks[-1:] or list(_bare_values(reply))
    if len(candidates) > 1:
        raise _bad_reply(f"holds more than one value: {reply[:_QUOTE_CHARACTERS]!r}")
    text = candidates[0] if candidates else reply
    try:
        return _loads(text)
    except (RecursionError, ValueError):
        where = " in its last fenced block" if blocks else ""
        raise _bad_reply(f"holds no JSON{where}: {text[:_QUOTE_CHARACTERS]!r}") from None


def _loads(text: str) -> Any:
    value = json.loads(text)
    json.dumps(value, allow_nan=False)  # Python reads NaN and 1e999, and JSON has neither.
    return value


def _bare_values(reply: str) -> Iterator[str]:
    """Outermost ones only, so that a piece of a cut reply cannot pass for the whole."""
    end = 0
    while found := _START.search(reply, end):
        start, end = max(found.start(), found.end("indent")), found.end()
        if found["line"]:
            with suppress(ValueError):
                json.loads(found["line"])
                yield found["line"]
            continue
        try:
            end = end if found["flat"] else json.JSONDecoder().raw_decode(reply, start)[1]
        except (RecursionError, ValueError):
            yield reply[start:]
            return
        if found["object"] or (found["indent"] is not None and _LINE_END.match(reply, end)):
            yield reply[start:end]


def _brief(error: Any) -> str:
    return plain(f"at {error.json_path}, {error.message}")[: limits.CAUSE_CHARACTERS]


def _bad_reply(problem: str) -> TurnError:
    return TurnError(ErrorKind.BAD_REPLY, f"the reply {problem}")
