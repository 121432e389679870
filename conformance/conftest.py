from cursor_conformance.plugin import *  # noqa: F403
