"""For the backend's own programs. A library leaves the garbage collector to its caller."""

import atexit
import gc


def collect_seldom() -> None:
    """Passes over the modules, as they load and at exit, take a tenth of a short run."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
