"""Finds the user's own CLI, and tells it from this project's fake."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from fake_cursor_agent.interface import IDENTIFY_ANSWER, IDENTIFY_FLAG, NAMES

from .scratch_cli import NO_UPDATE, PROBE_SECONDS, TURN_SECONDS, CliTrouble, scratch_cli

VERSION = r"20\d\d\.\d\d\.\d\d\S*"


@dataclass(frozen=True)
class RealCli:
    path: Path
    version: str
    # False for this project's fake, also behind a wrapper.
    is_real: bool
    # The path, and the flags that every call has.
    command: list[str]

    @property
    def turn_seconds(self) -> int:
        return TURN_SECONDS if self.is_real else PROBE_SECONDS


def find_cli(given: Path | None) -> RealCli:
    folders = [*os.get_exec_path(), str(Path.home() / ".local/bin")]
    candidates = [given] if given else [Path(f, name) for name in NAMES for f in folders if f]
    problems = []
    for path in (path.absolute() for path in candidates):
        if path.is_file() and os.access(path, os.X_OK):
            try:
                return _identify(path)
            except CliTrouble as error:
                problems.append(str(error))
    missing = f"{given} is not an executable" if given else "cursor-agent is not on PATH"
    raise CliTrouble(f"{next(iter(problems), missing)}. Install Cursor's CLI, or pass --cli PATH.")


def _identify(path: Path) -> RealCli:
    with scratch_cli([str(path)]) as cli:
        # The flag is hidden, so the only way to learn of it is to use it.
        reply = cli.run(NO_UPDATE, "status")
        is_refused = re.search(rf"(?i)unknown|unrecogni|{NO_UPDATE}", reply.failure)
        flags = [] if is_refused else [NO_UPDATE]
        reply = cli.run(*flags, "--version")
        if not (version := re.fullmatch(VERSION, reply.stdout.strip())):
            raise CliTrouble(f"{path} --version does not look like Cursor's; {reply.complaint}")
        answer = cli.run(*flags, "--version", IDENTIFY_FLAG).stdout
    return RealCli(path, version[0], IDENTIFY_ANSWER not in answer, [str(path), *flags])
