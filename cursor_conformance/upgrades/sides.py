"""Turns whatever `diff` is given into a recording."""

import json
import os
import tempfile
from pathlib import Path

from fake_cursor_agent.documents import DocumentError
from fake_cursor_agent.installation import FakeCursorAgent
from fake_cursor_agent.profiles import load_profile

from ..acp_messages import is_message
from ..attempts import Json
from ..check import LONGEST_LINE, read_lines
from ..live.real_cli import Credential, RealCli
from . import prompts, store
from .notes import Notes
from .recorder import record
from .scrubbing import Scrubber

MADE_UP_LOGIN = Credential("CURSOR_API_KEY", "not-a-real-key", "a made-up key")


def load_side(given: str) -> Json:
    if not given:
        raise DocumentError("the name of a recording or version is empty")
    path = Path(given)
    if path.exists() and not path.is_dir():
        if path.name == store.FILE_NAME:
            raise DocumentError(f"{path} is a profile; name its folder")
        return _events(path)
    return store.read(path) or _played(given)


def _played(version: str) -> Json:
    """A profile that was not recorded has no shapes, so the fake plays it for the recorder."""
    profile = load_profile(version)
    with tempfile.TemporaryDirectory() as folder:
        fake = FakeCursorAgent(folder, prompts.SCRIPT, version)
        cli = RealCli(fake.path, profile["version"], is_real=False)
        return record(cli, MADE_UP_LOGIN, Notes(), profile)


def _events(path: Path) -> Json:
    notes = Notes()
    try:
        for number, line in enumerate(read_lines(path), 1):
            if not (line.isspace() or line.startswith("#")):
                _add_line(notes, line, f"{path}:{number}")
    except UnicodeError:
        raise DocumentError(f"{path}: not UTF-8 text") from None
    if not notes.shapes.table():
        raise DocumentError(f"{path}: holds nothing that the CLI sent")
    findings = Scrubber(os.environ, {}).data(notes.findings())
    return {"file": path.name, "recorded": findings}


def _add_line(notes: Notes, line: str, where: str) -> None:
    if len(line) > LONGEST_LINE:
        raise DocumentError(f"{where}: longer than the limit of {LONGEST_LINE >> 20} MiB")
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        raise DocumentError(f"{where}: not JSON; a recording has one event a line") from None
    if is_message(value):
        notes.shapes.add_message(value)
    elif isinstance(value, dict) and "type" in value:
        notes.shapes.add_event(value)
    else:
        raise DocumentError(f"{where}: neither a print-mode event nor a JSON-RPC message")
