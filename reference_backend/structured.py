"""Ask a model for JSON that fits a schema, and take it out of the reply."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from . import limits
from .errors import ErrorKind, TurnError
from .request import invalid
from .terminal import plain

_FENCED = re.compile(r"```[a-z]*(.*?)```", re.DOTALL | re.IGNORECASE)
_CLOSERS = {"{": "}", "[": "]"}
_QUOTE_CHARACTERS = 200


class Schema:
    """A JSON Schema that is known to be usable. It can refer only to itself."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        from jsonschema import Draft202012Validator, SchemaError, validators
        from referencing import Registry
        from referencing.jsonschema import DRAFT202012

        try:
            self._text = json.dumps(dict(schema), allow_nan=False)
            schema = json.loads(self._text)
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
        if len(self._text) > limits.MIB:
            raise invalid("the schema is larger than 1 MiB")
        self._validator = kind(schema, registry=registry)

    def asking(self, prompt: str) -> str:
        return f"{prompt}\n\nReply with only a JSON value that fits this JSON Schema:\n{self._text}"

    def extract(self, reply: str) -> Any:
        from jsonschema.exceptions import best_match
        from referencing.exceptions import Unresolvable

        data = _json_in(reply)
        try:
            error = best_match(self._validator.iter_errors(data))
        except (ArithmeticError, RecursionError, Unresolvable) as trouble:
            raise _bad_reply(f"cannot be checked against the schema: {trouble}") from None
        if error:
            raise _bad_reply(f"does not fit the schema: {_brief(error)}")
        return data


def _check_references(resource: Any, resolver: Any) -> None:
    from referencing.exceptions import Unresolvable

    keywords = resource.contents if isinstance(resource.contents, dict) else {}
    for reference in filter(None, map(keywords.get, ("$ref", "$dynamicRef"))):
        try:
            resolver.lookup(reference)
        except Unresolvable:
            raise invalid(f"the $ref {reference!r} is not in the schema; none is fetched") from None
    for part in resource.subresources():
        _check_references(part, resolver.in_subresource(part))


def _json_in(reply: str) -> Any:
    for candidate in _candidates(reply):
        with suppress(RecursionError, ValueError):
            value = json.loads(candidate)
            json.dumps(value, allow_nan=False)  # Python reads NaN and 1e999, and JSON has neither.
            return value
    raise _bad_reply(f"holds no JSON: {reply[:_QUOTE_CHARACTERS]!r}")


def _candidates(reply: str) -> Iterator[str]:
    yield reply
    # A model that corrects itself means its last block.
    yield from reversed(_FENCED.findall(reply))
    # Only the outermost value, so that a piece of a cut reply cannot pass for the whole.
    if opener := re.search(r"[{\[]", reply):
        yield reply[opener.start() : reply.rfind(_CLOSERS[opener[0]]) + 1]


def _brief(error: Any) -> str:
    return plain(f"at {error.json_path}, {error.message}")[: limits.CAUSE_CHARACTERS]


def _bad_reply(problem: str) -> TurnError:
    return TurnError(ErrorKind.BAD_REPLY, f"the reply {problem}")
