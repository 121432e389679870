"""The rows of OpenClaw's model catalogue."""

from typing import Any

from .. import Settings, list_models
from ..models.choice import FAMILY_ALIASES


async def rows(settings: Settings) -> list[dict[str, Any]]:
    """The aliases, the account's ids and the known ones. It needs no CLI and no login."""
    found = await list_models(settings)
    return [
        {"id": model, "name": model, "reasoning": True, "input": ["text", "image"]}
        for model in dict.fromkeys([*FAMILY_ALIASES, *found.aliases, *found.models])
    ]
