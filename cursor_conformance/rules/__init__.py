"""Every rule. To add one, write a decorated function in one of these modules."""

from . import acp, cli, host, plan_usage
from .registry import RULES, Rule

__all__ = ["RULES", "Rule", "acp", "cli", "host", "plan_usage"]
