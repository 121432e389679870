"""What the gate raises when it says no."""


class PathRefused(Exception):
    """The text is the reason. It goes to the audit log, so it never quotes a path or content."""
