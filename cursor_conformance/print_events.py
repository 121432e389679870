"""Finds the pinned schema of a print-mode event."""

from functools import cache

from .schemas import definitions, problems

FILE = "print-events"


def event_problems(event: object) -> tuple[str, ...]:
    if not isinstance(event, dict) or not isinstance(event.get("type"), str):
        return ("not an event: there is no 'type' that is a string",)
    kind, subtype = event["type"], event.get("subtype")
    if not _has_subtypes(kind):
        return problems(FILE, f"event.{kind}", event, kind)
    if not isinstance(subtype, str):
        return (f"{kind}: there is no 'subtype' that is a string",)
    return problems(FILE, f"event.{kind}.{subtype}", event, f"{kind}/{subtype}")


@cache
def _has_subtypes(kind: str) -> bool:
    return any(name.startswith(f"event.{kind}.") for name in definitions(FILE))
