"""The options of a run, described once for both pytest and the command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Options:
    host: Path | None = None
    only: tuple[str, ...] = ()
    report_dir: Path = Path("reports")
    cli_version: str | None = None
    baseline: Path | None = None
    write_baseline: bool = False
    keep: bool = False


# The placeholder for each flag's value, if it has one, and its help.
FLAGS = {
    "--host": ("FILE", "The host file; by default, the reference backend."),
    "--only": ("GLOB", "Scenario ids to run; may be repeated."),
    "--report-dir": ("DIR", "Where reports and transcripts go; by default, reports."),
    "--cli-version": ("V", "The version that the fake plays."),
    "--baseline": ("FILE", "A file of known failures."),
    "--write-baseline": (None, "Write this run's failures to that file."),
    "--keep": (None, "Keep each scenario's scratch folder."),
}


def from_values(values: dict[str, object]) -> Options:
    """Takes what either parser found."""
    given: dict[str, Any] = {}
    for flag, (placeholder, _) in FLAGS.items():
        name = flag[2:].replace("-", "_")
        if value := values.get(name):
            given[name] = Path(str(value)) if placeholder in ("FILE", "DIR") else value
    return Options(**given)
