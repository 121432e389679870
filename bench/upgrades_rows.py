"""Comparing CLI versions."""

from timing import PROGRAMS, command, compare

from fake_cursor_agent.installation import FakeCursorAgent


def measure(fake: FakeCursorAgent) -> None:
    tool = PROGRAMS / "cursor-conformance"
    ours = command(tool, "diff", "2026.11", "2026.11")
    compare("`diff` of two profiles", ours, "`--help`", command(tool, "--help"), rounds=7)
