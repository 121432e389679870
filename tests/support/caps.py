"""Resource limits for a process that a test starts, as a `preexec_fn`."""

import resource
import sys


def under(**caps):
    """Such as `FSIZE=0` for a full disk. Python then needs `-B`, or it leaves caches cut short."""

    def apply():
        for name, cap in caps.items():
            if sys.platform == "linux" or name not in ("AS", "DATA"):  # macOS caps no memory.
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (cap, cap))

    return apply


LITTLE = under(AS=512 << 20, CPU=20)
