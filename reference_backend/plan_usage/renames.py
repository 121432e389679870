"""Tells a renamed field from an added one.

Both bring an unknown name, and most pinned fields may be absent anyway. So it is a rename only
where a field that we read is absent, and something shows that the unknown one took its place.
"""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from .amounts import broken_sums, doubted
from .schema import PERCENTAGES, PLAN_FIELDS, REPLY_FIELDS

_LIKENESS = 0.8


def renames(reply: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Pairs of a pinned path and its new name, the likeliest first."""
    if "planUsage" not in reply:
        for name, value in reply.items():
            if name not in REPLY_FIELDS and _is_plan(value):
                yield "planUsage", name
        return
    plan = reply["planUsage"]
    for old, new in (*_amounts(plan), *_percentages(plan)):
        yield f"planUsage.{old}", new


def new_numbers(plan: Mapping[str, Any]) -> list[str]:
    return [name for name in plan if name not in PLAN_FIELDS and type(plan[name]) in (int, float)]


def _is_plan(value: object) -> bool:
    return isinstance(value, dict) and any(name in value for name in PERCENTAGES)


def _amounts(plan: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    numbers = new_numbers(plan)
    lost = doubted(plan, new_numbers=bool(numbers))
    for old in lost:
        yield from ((old, new) for new in _alike(old, numbers))
    # Under any name, a number that mends a sum is the amount that the sum lacks.
    amounts = {name: plan[name] for name in PLAN_FIELDS & plan.keys()}
    left = {
        (old, new): len(broken_sums({**amounts, old: plan[new]})) for old in lost for new in numbers
    }
    broken = len(broken_sums(plan))
    yield from (pair for pair in sorted(left, key=left.__getitem__) if left[pair] < broken)


def _percentages(plan: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    absent = [name for name in PERCENTAGES if name not in plan]
    for old in absent:
        yield from ((old, new) for new in _alike(old, [n for n in plan if n not in PLAN_FIELDS]))
    for old in absent:
        # Some plans without a limit have no API pool, so there a new number proves nothing.
        if old != "apiPercentUsed" or "limit" in plan:
            yield from ((old, new) for new in new_numbers(plan))


def _alike(name: str, candidates: list[str]) -> list[str]:
    spellings = {candidate.lower().replace("_", ""): candidate for candidate in candidates}
    return [spellings[s] for s in get_close_matches(name.lower(), spellings, 1, _LIKENESS)]
