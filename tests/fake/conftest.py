import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import cursor_conformance


class Bench:
    """The fake with a scratch HOME and workspace, run as a host would run it."""

    def __init__(self, fake, root):
        self.fake = fake
        self.home = root / "home"
        self.workspace = root / "workspace"
        self.home.mkdir()
        self.workspace.mkdir()
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}

    def run(self, *argv, stdin="", env=None, cwd=None):
        return subprocess.run(
            [self.fake.path, *argv],
            input=stdin,
            cwd=cwd or self.workspace,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )

    def start(self, *argv):
        return subprocess.Popen(
            [self.fake.path, "-p", "--trust", *argv],
            cwd=self.workspace,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def steps(self, *steps, **script):
        self.fake.script({**script, "turns": [{"when": "", "steps": list(steps)}]})

    def reply(self, *argv, prompt="hi", **options):
        done = self.run("-p", "--trust", *argv, stdin=prompt, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.removesuffix("\n")

    def events(self, *argv, **options):
        lines = self.reply("--output-format", "stream-json", *argv, **options).split("\n")
        return [json.loads(line) for line in lines]

    def write(self, name, content):
        path = self.home / name[2:] if name.startswith("~/") else self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def permit(self, allow=(), deny=()):
        self.write(".cursor/cli.json", {"permissions": {"allow": allow, "deny": deny}})

    def add_server(self, name, word, file=".cursor/mcp.json"):
        server = Path(cursor_conformance.__file__).with_name("probe_server.py")
        entry = {"command": sys.executable, "args": ["-IS", str(server), word]}
        self.write(file, {"mcpServers": {name: entry}})


@pytest.fixture
def cli(fake_cursor_agent, tmp_path):
    return Bench(fake_cursor_agent, tmp_path.resolve())
