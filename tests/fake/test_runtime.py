"""The runtime keeps to Python's public modules, and each tool keeps to its own file."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fake_cursor_agent import launchers, runtime
from fake_cursor_agent.documents import FIXTURES
from fake_cursor_agent.runtime.chats import is_uuid
from fake_cursor_agent.runtime.faults import FAULTS
from fake_cursor_agent.runtime.tool_use import FILE_STEPS
from fake_cursor_agent.runtime.tools import tool_class, tool_steps
from fake_cursor_agent.runtime.turn import pieces

# Python has long promised each of these, from before 3.9. Check that before adding one.
MODULES = {
    *("__future__", "base64", "binascii", "collections.abc", "contextlib", "difflib", "fnmatch"),
    *("hashlib", "http.client", "importlib", "json", "os", "pathlib", "pwd", "re"),
    *("signal", "stat", "subprocess", "sys", "textwrap", "threading", "time", "typing"),
    *("site", "urllib.parse", "ctypes", "functools", "itertools", "queue", "socket", "io"),
}


def fragile_parts(source):
    """Other modules, imports by a computed name, and the private names of any module."""
    found = set()
    for node in ast.walk(ast.parse(source, feature_version=(3, 9))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names} - MODULES
        elif isinstance(node, ast.ImportFrom) and not node.level:
            found |= {node.module} - MODULES
            found |= {alias.name for alias in node.names if alias.name.startswith("_")}
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in MODULES:
            found |= {ast.unparse(node)} if node.attr.startswith("_") else set()
        elif isinstance(node, ast.Name):
            found |= {node.id} & {"__import__"}
    return found - {"os._exit"}  # Documented, despite its name.


def test_the_runtime_and_its_launchers_use_only_public_modules(tmp_path):
    launchers.write_launcher(tmp_path / "installed", "json")
    launchers.write_launcher(tmp_path / "portable", "json", "library", "")
    for path in (*Path(runtime.__file__).parent.rglob("*.py"), *tmp_path.iterdir()):
        assert fragile_parts(path.read_text()) == set(), path


@pytest.mark.parametrize(
    "source",
    ["import _json", "import gc", "from re import _parser", "sys._getframe()", "__import__(a)"],
)
def test_a_fragile_part_is_noticed(source):
    assert fragile_parts(source)


def test_the_schema_and_the_runtime_know_the_same_steps():
    step = json.loads((FIXTURES / "schemas/script.schema.json").read_text())["$defs"]["step"]
    played = ["think", "say", "recall", "parallel", "complete", *FAULTS, *FILE_STEPS, *tool_steps()]
    assert sorted(played) == sorted([*step["then"]["enum"], *step["properties"]])


def test_each_tool_has_a_name_of_its_own_on_each_wire():
    tools = list(map(tool_class, tool_steps()))
    assert len({tool.print_name for tool in tools}) == len(tools)
    assert len({tool.acp_title for tool in tools}) == len(tools)


@pytest.mark.parametrize("step", ["teleport", "__init__"])
def test_an_unlisted_step_is_an_error(cli, step):
    steps = json.dumps([{step: {"server": "a", "tool": "b"}}])
    cli.fake.script({"improvise": [sys.executable, "-IS", "-c", f"print({steps!r})"]})
    done = cli.run("-pf", "--output-format=stream-json", "hi")
    assert done.returncode == 2
    assert done.stderr == f"fake-cursor-agent: there is no step named '{step}'\n"
    assert "tool_call" not in done.stdout


def test_a_turn_loads_only_the_tools_that_it_uses(cli):
    cli.steps({"read": "a.txt"}, {"todos": ["a"]})
    command = [sys.executable, "-ISv", cli.fake.path, "-pf", "hi"]
    done = subprocess.run(command, env=cli.env, cwd=cli.workspace, capture_output=True, text=True)
    loaded = {
        step for step in tool_steps() if f"import '{tool_class(step).__module__}'" in done.stderr
    }
    assert loaded == {"read", "todos"}


def test_a_plain_turn_loads_no_tools_and_soon_no_hashlib(cli):
    command = [sys.executable, "-ISv", cli.fake.path, "-pf", "hi"]
    for _ in range(2):
        done = subprocess.run(command, env=cli.env, cwd=cli.workspace, capture_output=True)
    assert (done.returncode, b"runtime.turn'" in done.stderr) == (0, True)
    assert not any(name in done.stderr for name in (b"runtime.tools'", b"'hashlib'"))


@given(st.text("ab \n\u00a0"))
def test_text_is_split_before_each_word(text):
    assert "".join(pieces(text)) == text
    assert [piece.lstrip() for piece in pieces(text) if piece.strip()] == text.split()


@given(st.uuids().map(str), st.integers(0, 35), st.sampled_from(["A", "g", "-", "", "00"]))
def test_a_uuid_is_told_from_a_near_miss(uuid, place, letter):
    text = uuid[:place] + letter + uuid[place + 1 :]
    assert is_uuid(text) == (letter == ("-" if uuid[place] == "-" else "A"))
