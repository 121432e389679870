"""The rows of OpenClaw's model catalogue."""

from collections.abc import Iterable
from typing import Any

from .. import Settings, list_models
from ..models.choice import FAMILY_ALIASES
from ..models.listing import STATIC_LISTING

Row = dict[str, Any]


def known_rows() -> list[Row]:
    """Those in the plugin's manifest, which OpenClaw lists without running anything."""
    return _rows([*FAMILY_ALIASES, *STATIC_LISTING.ids])


async def live_rows(settings: Settings) -> list[Row]:
    found = await list_models(settings)
    return _rows([*FAMILY_ALIASES, *found.aliases, *found.models])


def _rows(ids: Iterable[str]) -> list[Row]:
    abilities = {"reasoning": True, "input": ["text", "image"]}
    return [{"id": model, "name": model, **abilities} for model in dict.fromkeys(ids)]
