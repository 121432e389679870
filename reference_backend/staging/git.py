"""Keep changes to tracked files out of commits, which `.gitignore` cannot do."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import limits
from ..errors import ErrorKind, TurnError

# Git drops the first mark in a sparse checkout, and `git commit PATH` overlooks the second.
_MARKS = ("skip-worktree", "assume-unchanged")
_LOCK_ATTEMPTS = 20
_LOCK_WAIT_SECONDS = 0.05


def repository_root(folder: Path) -> Path | None:
    return next((p for p in (folder, *folder.parents) if os.path.lexists(p / ".git")), None)


def project_root(workspace: Path) -> Path:
    """The repository's root, or the workspace itself outside a repository."""
    return repository_root(workspace) or workspace


def visible_tracked(workspace: Path, paths: Sequence[str]) -> dict[str, str]:
    """The blobs of those `paths` that git tracks, and that the user has not marked already."""
    if not (paths and repository_root(workspace) and shutil.which("git")):
        return {}
    return {path: blob for tag, blob, path in _index(workspace, *paths) if tag == "H"}


def hide(workspace: Path, paths: Sequence[str]) -> None:
    for mark in _MARKS if paths else ():
        _update_index(workspace, f"--{mark}", paths)


def reveal(workspace: Path, hidden: Mapping[str, str]) -> None:
    # Git refuses to unmark a file that it has stopped tracking.
    paths = [path for _, _, path in _index(workspace, *hidden)] if hidden else []
    # `git mv` takes both marks along, which `ls-files` shows as "s".
    if moved := {blob for path, blob in hidden.items() if path not in paths}:
        paths += [path for tag, blob, path in _index(workspace) if tag == "s" and blob in moved]
    for mark in _MARKS if paths else ():
        _update_index(workspace, f"--no-{mark}", paths)


def _index(workspace: Path, *paths: str) -> list[tuple[str, str, str]]:
    """The tag, blob and path of each entry that has no conflict."""
    listed = os.fsdecode(_git(workspace, "ls-files", "-v", "-s", "-z", "--", *paths).stdout)
    return re.findall(r"(\S) \d+ (\w+) 0\t([^\0]+)\0", listed)


def _update_index(workspace: Path, flag: str, paths: Sequence[str]) -> None:
    for _ in range(_LOCK_ATTEMPTS):
        done = _git(workspace, "update-index", flag, "--", *paths)
        if done.returncode == 0:
            return
        time.sleep(_LOCK_WAIT_SECONDS)  # Editors take the index lock all the time, briefly.
    cause = done.stderr.decode(errors="replace").partition("\n")[0]
    raise TurnError(ErrorKind.FILESYSTEM, f"git update-index {flag} failed: {cause}")


def _git(workspace: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    # Both settings name commands, which the repository's own config must not get to run.
    safe = ["-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "--literal-pathspecs"]
    try:
        return subprocess.run(
            ["git", *safe, *arguments],
            cwd=workspace,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.PROBE_SECONDS,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise TurnError(ErrorKind.FILESYSTEM, f"git {arguments[0]} did not finish") from None
