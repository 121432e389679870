"""A value of the wrong kind gets a clear error, and starts no CLI."""

from pathlib import Path

import pytest
from checkout import BIN

from reference_backend import ErrorKind, Session, Settings, broadcast

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("transport", ["print", "acp"])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"timeout": None}, "timeout must be a positive number"),
        ({"images": None}, "images must be a list of paths"),
        ({"images": [None]}, "images must be a list of paths"),
        ({"system_prompt": Path("a.md")}, "system prompt must be a string"),
        ({"prompt": None}, "prompt must be a string"),
        ({"model": 5}, "model must be a string"),
        ({"tools_when_read_only": "false"}, "tools_when_read_only must be True or False"),
        ({"schema": []}, "schema is not a JSON Schema object"),
    ],
)
async def test_an_option(fake, workspace, transport, options, words):
    async with Session(workspace, transport=transport) as session:
        error = (await session.run(**{"prompt": "hi", **options})).error
    assert (error.kind, fake.calls()) == (ErrorKind.INVALID_INPUT, [])
    assert words in error.message


async def test_a_chat_id(fake, workspace):
    error = (await Session(workspace, resume=5).run("hi")).error
    assert (error.message, fake.calls()) == ("5 is not a chat id", [])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"env": {"A": 1}}, "'A'. must be a string, not int"),
        ({"env": {"A": "my_secret\0"}}, "NUL"),
        ({"env": {"A=my_secret": ""}}, "not the name of a variable"),
        ({"env": None}, "env must map"),
        ({"extra_args": ["--plugin-dir", Path("a")]}, "list of strings"),
        ({"startup_timeout": None}, "startup_timeout must be a positive number"),
        ({"full_access": "false"}, "full_access must be True or False"),
        ({"trust_hooks": "no"}, "trust_hooks must be True or False"),
        ({"aliases": {"mine": 5}}, "aliases must map names to strings"),
        ({"startup_timeout": 0}, "startup_timeout must be a positive number"),
    ],
)
def test_a_setting(settings, words):
    with pytest.raises((TypeError, ValueError), match=words) as raised:
        Settings(**settings)
    assert "my_secret" not in str(raised.value)


@pytest.mark.parametrize("argv", [["run", "hi"], ["doctor"], ["broadcast", "hi", "--to", "auto"]])
def test_an_empty_workspace_flag(fake, spawn, argv):
    process = spawn(BIN / "cursor-backend", *argv, "--workspace", "")
    assert b"workspace is an empty string" in process.communicate()[1]
    assert (process.returncode, fake.calls()) == (2, [])


async def test_an_empty_workspace_in_the_library():
    with pytest.raises(ValueError, match="empty"):
        Session("")
    with pytest.raises(ValueError, match="empty"):
        await broadcast("hi", ["opus", "gpt"], workspace="")
