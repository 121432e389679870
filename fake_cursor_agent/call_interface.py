"""What the harness may import to read a command line, and to log a call, as the fake does.

It is apart from `interface` because a program that runs for every call must start quickly.
"""

from .runtime import Stop, object_at, parsed
from .runtime.call_log import CallLog
from .runtime.options import (
    IDENTIFY_FLAG,
    Arguments,
    UsageError,
    is_forced,
    parse,
    parse_leniently,
    starting_mode,
)
from .runtime.process import Process
from .runtime.redaction import Redactor
