"""A workspace's hooks run commands as soon as the CLI is told to trust it."""

import os
from pathlib import Path

from ..errors import ErrorKind, TurnError
from ..staging.git import project_root


def refuse_hooks(workspace: Path, home: Path) -> None:
    for folder in (workspace, project_root(workspace)):
        hooks = folder / ".cursor" / "hooks.json"
        # Those in the home folder are the user's own, and run in every workspace.
        if folder != home.resolve() and os.path.lexists(hooks):
            raise TurnError(
                ErrorKind.UNTRUSTED_WORKSPACE,
                f"the hooks in {hooks} would run commands on this machine; "
                "allow them with Settings.trust_hooks or --trust-hooks",
            )
