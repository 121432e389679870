import os

import pytest

from reference_backend import ErrorKind, Session, Settings

pytestmark = pytest.mark.anyio


@pytest.fixture
def impostor(fake, program, tmp_path, monkeypatch):
    """Another program named `agent`, alone on PATH. Returns the file of what it was sent."""
    log = tmp_path / "impostor.log"
    program(tmp_path / "bin/agent", f'echo "$@" $(cat) >> "{log}"; echo "grok 2026.01.01-abcdef0"')
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.defpath}")
    return log


@pytest.mark.parametrize(("name", "asked"), [("cursor-agent", ""), ("agent", "--version\n")])
async def test_cursor_is_found_behind_an_impostor(
    fake, impostor, session, home, program, name, asked
):
    impostor.touch()
    program(home / ".local/bin" / name, f'exec "{fake.path}" "$@"')
    assert (await session.run("private")).ok
    assert impostor.read_text() == asked


async def test_an_impostor_alone_is_named_and_gets_no_prompt(impostor, session):
    error = (await session.run("private")).error
    assert error.kind is ErrorKind.NOT_INSTALLED
    assert "agent is another program" in error.message
    assert impostor.read_text() == "--version\n"


async def test_a_locked_keychain_is_not_taken_for_a_missing_cli(home, workspace, program):
    program(home / ".local/bin/agent", "echo Your macOS login keychain is locked. >&2; exit 1")
    assert (await Session(workspace).run("hi")).error.kind is ErrorKind.KEYCHAIN_LOCKED


async def test_the_current_folder_cannot_supply_the_cli(workspace, program, monkeypatch):
    program(workspace / "cursor-agent", "exit 3")
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("PATH", f".::{os.defpath}")
    assert (await Session().run("hi")).error.kind is ErrorKind.NOT_INSTALLED


async def test_a_missing_command_is_not_replaced_by_another(fake, workspace):
    error = (await Session(workspace, Settings(command="/no/cli")).run("hi")).error
    assert (error.kind, fake.calls()) == (ErrorKind.NOT_INSTALLED, [])
    assert "/no/cli" in error.message
