"""Parses JSON where there is only the standard library. Values have no lines. No I/O."""

from __future__ import annotations

import json
from typing import Any

from .tree import DEEPEST, ParseError, Tree, unquoted

TOO_DEEP = f"nested more than {DEEPEST} levels deep"


def parse(source: bytes) -> Tree:
    numbers: Any = dict.fromkeys(("parse_int", "parse_float", "parse_constant"), unquoted)
    try:
        return _tree(json.loads(source, object_pairs_hook=tuple, **numbers), 0)
    except json.JSONDecodeError as error:
        is_yaml = not error.doc.lstrip().startswith(("{", "["))
        hint = "; YAML is read only by the installed package" if is_yaml else ""
        raise ParseError(error.lineno, f"not valid JSON: {error.msg}{hint}") from None
    except UnicodeDecodeError:
        raise ParseError(0, "not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise ParseError(0, TOO_DEEP) from None


def _tree(value: Any, depth: int) -> Tree:
    """An object comes as a tuple of pairs, and a number as a tree already."""
    if depth > DEEPEST:
        raise ParseError(0, TOO_DEEP)
    if isinstance(value, (Tree, str)):
        return value if isinstance(value, Tree) else Tree(value)
    if not isinstance(value, (tuple, list)):
        return unquoted(json.dumps(value))
    parts: dict[str | int, Tree] = {}
    for key, item in value if isinstance(value, tuple) else enumerate(value):
        if key in parts:
            raise ParseError(0, f"repeated key {key!r:.80}")
        parts[key] = _tree(item, depth + 1)
    data = {key: part.data for key, part in parts.items()}
    return Tree(data if isinstance(value, tuple) else list(data.values()), 0, parts)
