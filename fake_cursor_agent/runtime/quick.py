"""The standard library's `json`, `re`, `signal` and `md5`, without the time that importing takes.

Those imports last longer than all the rest of a turn. So `re` and `json` load on first use, and a
plain turn calls the C modules behind them. No other file touches a private module.
"""

from __future__ import annotations

from . import TYPE_CHECKING

__all__ = ["compact", "md5", "parse_json", "re", "signal"]


class _OnFirstUse:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> object:
        return getattr(__import__(self._module), name)


class _AsJsonLoads:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


if TYPE_CHECKING:
    import json
    import re
    import signal
    from hashlib import md5
    from typing import Any

    _scan: Any
    _encode: Any
else:
    import _json
    import _signal as signal

    try:
        from _md5 import md5
    except ImportError:  # Some distributions leave every digest to OpenSSL.
        from hashlib import md5

    json, re = _OnFirstUse("json"), _OnFirstUse("re")
    _scan = _json.make_scanner(_AsJsonLoads)
    _encode = _json.make_encoder(
        markers=None,
        default=lambda value: json.JSONEncoder().default(value),
        encoder=_json.encode_basestring,
        indent=None,
        key_separator=":",
        item_separator=",",
        sort_keys=False,
        skipkeys=False,
        allow_nan=True,
    )


def compact(value: object) -> str:
    """JSON with no spaces, and no escapes beyond those required."""
    return "".join(_encode(value, 0))


def parse_json(text: str) -> Any:
    """As `json.loads`, which is left to word every error."""
    try:
        value, end = _scan(text, 0)
        if not text[end:].strip(" \t\r\n"):
            return value
    except Exception:
        pass
    return json.loads(text)
