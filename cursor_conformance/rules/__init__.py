"""Every rule. To add one, write a decorated function in the module of its party."""

from . import cli, host
from .registry import RULES, Rule

__all__ = ["RULES", "Rule", "cli", "host"]
