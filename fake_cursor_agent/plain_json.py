"""Parses JSON where there is only the standard library. Values have no lines. No I/O."""

import json
from typing import Any

from .tree import DEEPEST, ParseError, Tree


def parse(source: bytes) -> Tree:
    try:
        data = json.loads(source, object_pairs_hook=_without_repeats)
        level = [data]
        for _ in range(DEEPEST + 1):
            level = [part for value in level for part in _parts(value)]
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg}; YAML is read only by the installed package"
        raise ParseError(error.lineno, cause) from None
    except ValueError as error:
        raise ParseError(0, f"not valid JSON: {error}") from None
    except RecursionError:
        level = [None]
    if level:
        raise ParseError(0, f"nested more than {DEEPEST} levels deep")
    return Tree(data)


def _parts(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ParseError(0, f"repeated key {key!r:.80}")
        mapping[key] = value
    return mapping
