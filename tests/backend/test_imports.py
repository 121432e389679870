"""The package loads its names on first use."""

import ast
import sys
from importlib import import_module
from pathlib import Path

import pytest

import reference_backend

SLOW = {"httpx", "jsonschema", "keyring", "mcp", "psutil", "sqlite3"}
COMMAND = "from reference_backend.command import main; main({})"
REPORT = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"


def test_the_stub_has_the_same_names():
    stub = ast.parse(Path(reference_backend.__file__).with_suffix(".pyi").read_bytes())
    *imports, exported = stub.body
    declared = {
        alias.name: getattr(import_module(f"reference_backend.{node.module}"), alias.name)
        for node in imports
        for alias in node.names
    }
    assert declared == {
        name: getattr(reference_backend, name) for name in reference_backend.__all__
    }
    assert ast.literal_eval(exported.value) == reference_backend.__all__


@pytest.mark.parametrize(
    ("code", "loaded", "spared"),
    [
        ("import reference_backend.blocking", "media.description", []),
        (COMMAND.format(["--help"]), "command.run", ["events", "session", "settings"]),
        (COMMAND.format(["run", "hi"]), "print_mode", ["acp", "plan_usage", "probes"]),
        ("import reference_backend.driver.server", "session", ["acp", "plan_usage", "probes"]),
    ],
)
def test_only_what_is_used_is_loaded(spawn, code, loaded, spared):
    process = spawn(sys.executable, "-c", f"{REPORT}; {code}")
    modules = set(process.communicate()[0].decode().split())
    assert f"reference_backend.{loaded}" in modules
    assert not modules & {*SLOW, *(f"reference_backend.{name}" for name in spared)}
