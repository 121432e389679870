"""The `fake_cursor_agent` fixture. Every pytest run loads this file, so it imports little."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .installation import FakeCursorAgent


@pytest.fixture
def fake_cursor_agent(
    tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Iterator[FakeCursorAgent]:
    """A fake `cursor-agent`, first on PATH for this test."""
    from .installation import FakeCursorAgent

    fake = FakeCursorAgent(tmp_path_factory.mktemp("fake-cursor-agent"))
    monkeypatch.setenv("PATH", str(fake.directory), prepend=os.pathsep)
    for name in ("CURSOR_API_KEY", "CURSOR_AUTH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    yield fake
    fake.stop()
