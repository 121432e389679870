"""From the endpoint's reply to a `PlanUsage`."""

from collections.abc import Mapping
from typing import Any

from .amounts import AMOUNTS, doubted
from .renames import new_numbers, renames
from .schema import PERCENTAGES, violations
from .usage import Money, Period, PlanUsage


class Drift(Exception):
    """A reply that departs from the pinned schema. The text may hold the server's words."""


def decode(reply: Mapping[str, Any], owner: str) -> PlanUsage:
    if problem := next(violations(reply), None):
        raise Drift(problem)
    if renamed := next(renames(reply), None):
        raise Drift("{} is missing, and seems to be renamed to {}".format(*renamed))
    plan = reply.get("planUsage", {})
    total, auto, api = (float(plan[name]) if name in plan else None for name in PERCENTAGES)
    return PlanUsage(owner, total, auto, api, _period(reply), _money(plan))


def _period(reply: Mapping[str, Any]) -> Period | None:
    start, end = int(reply["billingCycleStart"]), int(reply["billingCycleEnd"])
    if end < start:
        raise Drift("billingCycleEnd is before billingCycleStart")
    return Period(start, end) if start < end else None


def _money(plan: Mapping[str, Any]) -> Money:
    if not plan:
        return Money()
    unknown = doubted(plan, new_numbers=bool(new_numbers(plan)))
    return Money(*(None if name in unknown else int(plan.get(name, 0)) for name in AMOUNTS))
