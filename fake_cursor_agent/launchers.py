"""Writes the small executables that start Python on the fake."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from .runtime.encoding import replace_file

MARK = "# Written by fake-cursor-agent."
PYTHON_FLAGS = "-ISXutf8"
# A host may have cut PATH down, so the system's own is searched too.
ANY_PYTHON = '"$(command -v python3 || command -pv python3 || echo python3)"'
LIBRARY = Path(__file__).resolve().parents[1]
LAUNCHER = """\
{start}
{mark}
import gc, os, sys
if sys.version_info < (3, 9):
    sys.stderr.write("fake-cursor-agent: %s is older than Python 3.9\\n" % sys.executable)
    sys.exit(2)
gc.set_threshold(50000)
sys.path.append({library})
from {module} import main
main({arguments})
"""


class InstallError(Exception):
    pass


def is_launcher(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(8192)


def refuse_other_programs(paths: Iterable[Path]) -> None:
    for path in paths:
        if (path.is_symlink() or path.exists()) and not is_launcher(path):
            raise InstallError(f"{path} is another program; install into a different folder")


def write_launcher(path: Path, module: str) -> None:
    """It runs on this interpreter and this copy of the package."""
    if shlex.quote(sys.executable) == sys.executable and len(sys.executable) < 100:
        start = f"#!{sys.executable} {PYTHON_FLAGS}"
    else:  # A #! line holds no space, and only 127 bytes on some systems.
        start = _through_the_shell(shlex.quote(sys.executable))
    _write(path, start=start, library=ascii(str(LIBRARY)), module=module, arguments="__file__")


def write_portable_launcher(path: Path, module: str, library: str, arguments: str) -> None:
    """It runs on any `python3`, and the copy of the package in the folder `library` beside it."""
    beside = f"os.path.join(os.path.dirname(os.path.realpath(__file__)), {library!a})"
    start = _through_the_shell(ANY_PYTHON)
    _write(path, start=start, library=beside, module=module, arguments=arguments)


def _through_the_shell(python: str) -> str:
    """Lines that the shell runs, and that Python takes for a string."""
    return f'#!/bin/sh\n""":"\nexec {python} {PYTHON_FLAGS} "$0" "$@"\n"""'


def _write(path: Path, **parts: str) -> None:
    replace_file(str(path.absolute()), LAUNCHER.format(mark=MARK, **parts), 0o755)
