"""A plan's money. Proto3 omits an amount at zero, and the sums show whether zero can be true."""

from collections.abc import Mapping
from typing import Any

AMOUNTS = ("totalSpend", "includedSpend", "bonusSpend", "remaining", "limit")
_SUMS = (("totalSpend", "includedSpend", "bonusSpend"), ("limit", "includedSpend", "remaining"))


def broken_sums(plan: Mapping[str, Any]) -> list[tuple[str, ...]]:
    """The sums that fail when every absent amount is taken as zero."""
    return [
        (whole, *parts)
        for whole, *parts in _SUMS
        if plan.get(whole, 0) != sum(plan.get(part, 0) for part in parts)
    ]


def doubted(plan: Mapping[str, Any], *, new_numbers: bool) -> list[str]:
    """The absent amounts that may not be read as zero."""
    absent = [name for name in AMOUNTS if name not in plan]
    if new_numbers and len(absent) == len(AMOUNTS):
        # With no amount left the sums prove nothing: all of them may have new names.
        return absent
    lost = [name for name in absent if any(name in terms for terms in broken_sums(plan))]
    # It is in both sums, so without it neither proves anything.
    return absent if "includedSpend" in lost else lost
