"""The command line of a turn. The prompt is never on it."""

from collections.abc import Collection

from ..choices import CLI_MODES
from ..turn.launch import Launch

DROPPABLE_FLAGS = ("--trust", "--stream-partial-output")
"""A build from before one of these runs the turn just as well without it."""


def build_argv(launch: Launch, model: str, without: Collection[str] = ()) -> list[str]:
    argv = [str(launch.command), "-p", "--output-format", "stream-json"]
    argv += [flag for flag in DROPPABLE_FLAGS if flag not in without]
    argv += ["--model", model]
    if launch.resume:
        argv += ["--resume", launch.resume]
    if launch.read_only:
        argv += ["--mode", CLI_MODES[launch.mode]]
    if launch.force == "always":
        argv.append("--force")
    return [*argv, *launch.settings.cli_args]
