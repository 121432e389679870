"""The pinned shape of the reply, and where a reply departs from it."""

import json
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

_REPLY = json.loads(files(__package__).joinpath("reply.schema.json").read_bytes())
REPLY_FIELDS = frozenset(_REPLY["properties"])
PLAN_FIELDS = frozenset(_REPLY["properties"]["planUsage"]["properties"])
PERCENTAGES = ("totalPercentUsed", "autoPercentUsed", "apiPercentUsed")


def violations(reply: Mapping[str, Any]) -> Iterator[str]:
    from jsonschema import Draft202012Validator

    yield from (f"{name} is missing" for name in _REPLY["required"] if name not in reply)
    for error in Draft202012Validator(_REPLY).iter_errors(reply):
        if error.path and isinstance(error.schema, dict):
            yield f"{'.'.join(map(str, error.path))} is not {error.schema['description']}"
