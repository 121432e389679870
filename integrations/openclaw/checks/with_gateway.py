"""Runs a command while one gateway serves host.yaml: with_gateway.py COMMAND...

A gateway takes far longer to start than a scenario to run, so they all share this one. The plugin's
`python` is a script that gives the backend the environment of the scenario that it starts in.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from driver import ENVIRONMENT_FILE
from gateway import LISTED, OpenClaw

from fake_cursor_agent.installation import FakeCursorAgent


def write_program(path: Path, *words: object, first: str = "") -> None:
    path.write_text(f'#!/bin/sh\n{first}\nexec {shlex.join(map(str, words))} "$@"\n')
    path.chmod(0o755)


def main(command: list[str]) -> int:
    with TemporaryDirectory() as name:
        root = Path(name)
        for folder in ("bin", "home", "tmp", "workspace"):
            (root / folder).mkdir()
        # Outside a scenario, as when it lists models, the gateway must find no real CLI.
        path = os.pathsep.join([str(FakeCursorAgent(root / "cli").directory), os.environ["PATH"]])
        environment = {"HOME": str(root / "home"), "TMPDIR": str(root / "tmp"), "PATH": path}
        openclaw = OpenClaw(environment, root / "workspace")
        adopt = f"[ ! -f {ENVIRONMENT_FILE} ] || . {ENVIRONMENT_FILE}"
        write_program(root / "python", sys.executable, first=adopt)
        driver = Path(__file__).resolve().with_name("driver.py")
        write_program(root / "bin" / "openclaw-driver", sys.executable, driver, openclaw.file)
        openclaw.set_up(str(root / "python"))
        with openclaw.gateway() as client:
            openclaw.wait_for_log(LISTED)
            # Its first turn loads most of OpenClaw, which is no scenario's fault.
            client.request("agent", agentId="main", message="Hello", idempotencyKey="first")
            path = os.pathsep.join([str(root / "bin"), os.environ["PATH"]])
            return subprocess.call(command, env={**os.environ, "PATH": path})


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
