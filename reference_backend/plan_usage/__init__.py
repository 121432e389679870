"""How much of a Cursor plan is used."""

from .reader import read_plan_usage
from .usage import Money, Period, PlanUsage

__all__ = ["Money", "Period", "PlanUsage", "read_plan_usage"]
