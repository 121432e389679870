"""Holds a recording, one event or JSON-RPC message a line, to the pinned schemas."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .acp_messages import Recording, is_message
from .print_events import event_problems
from .schemas import NoSchema

LONGEST_LINE = 64 << 20


@dataclass
class Verdict:
    accepted: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)
    # The first line of each kind of event that has no schema.
    unknown: dict[str, int] = field(default_factory=dict)


def check_recording(path: Path) -> Verdict:
    verdict, recording = Verdict(), Recording()
    for number, line in enumerate(read_lines(path), 1):
        if len(line) > LONGEST_LINE:
            cause = f"longer than the limit of {LONGEST_LINE >> 20} MiB; the rest was not read"
            verdict.problems.append((number, cause))
            break
        if line.isspace() or line.startswith("#"):
            continue
        try:
            value = json.loads(line)
            problems = recording.problems(value) if is_message(value) else event_problems(value)
        except NoSchema as unknown:
            verdict.unknown.setdefault(str(unknown), number)
            continue
        except RecursionError:
            problems = ("nested too deeply",)
        except ValueError as error:
            problems = (
                f"not JSON: {error}".replace(": line 1 column", " at column").split(" (char")[0],
            )
        verdict.problems += [(number, problem) for problem in problems]
        verdict.accepted += not problems
    if not (verdict.accepted or verdict.problems):
        verdict.problems.append((1, "holds no event that has a schema"))
    return verdict


def read_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        while line := file.readline(LONGEST_LINE + 1):
            yield line
