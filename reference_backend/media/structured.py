"""Ask a model for JSON that fits a schema, and take it out of the reply."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from .. import limits
from ..config.documents import parse_json
from ..errors import ErrorKind, TurnError, invalid
from ..terminal import plain
from .defaults import SCHEMA_BYTES

_STRING = r'(?<!\\)"(?:[^"\\\n]|\\.)*+"'
# Strings are passed over whole, since backticks and brackets inside one are data.
# The block's repeat is not possessive: Python 3.11.2, as on Debian 12, would overshoot its end.
_FENCED = re.compile(rf'{_STRING}|```[a-zA-Z]*((?:{_STRING}|[^`"]++|"|`(?!``))*)(?:```)?')
_BRACKET = re.compile(rf"{_STRING}|[][{{}}]")
_SCALAR = rf"{_STRING}|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null"
_BARE = re.compile(rf"(?m)^[ \t]*+(?:(?P<scalar>{_SCALAR})[ \t\r]*$|(?P<array>\[))|[\[{{]")
_LINE_END = re.compile(r"(?m)[ \t\r]*$")
_QUOTE_CHARACTERS = 200


class Schema:
    """A JSON Schema that is known to be usable. It can refer only to itself."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        from jsonschema import Draft202012Validator, SchemaError, validators
        from referencing import Registry
        from referencing.jsonschema import DRAFT202012

        try:
            self._text = json.dumps(dict(schema), allow_nan=False)
            if len(self._text) > SCHEMA_BYTES:
                raise invalid(f"the schema is larger than {limits.in_words(SCHEMA_BYTES)}")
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
    with suppress(RecursionError, ValueError):
        return _loads(reply)
    # A model that corrects itself means its last block, even if that one is broken.
    blocks = [match[1] for match in _FENCED.finditer(reply) if match[1] is not None]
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
    position = 0
    while found := _BARE.search(reply, position):
        if found["scalar"]:
            position = found.end()
            yield found["scalar"]
            continue
        start = found.end() - 1
        end = _closing(reply, start)
        if end is None:
            yield reply[start:]
            return
        text, position = reply[start:end], end
        # Prose has brackets too, as in "see [1]" and "Dear {name}".
        is_object = text.startswith("{") and (":" in text or not text[1:-1].strip())
        if is_object or (found["array"] and _LINE_END.match(reply, end)):
            yield text


def _closing(reply: str, start: int) -> int | None:
    """Where the bracket that opens at `start` has closed."""
    depth = 0
    for token in _BRACKET.finditer(reply, start):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if not depth:
            return token.end()
    return None


def _brief(error: Any) -> str:
    return plain(f"at {error.json_path}, {error.message}")[: limits.CAUSE_CHARACTERS]


def _bad_reply(problem: str) -> TurnError:
    return TurnError(ErrorKind.BAD_REPLY, f"the reply {problem}")
