import json
from pathlib import Path

import pytest

CAPTURES = Path(__file__).resolve().parents[2] / "shared" / "captures"


@pytest.fixture
def captures():
    """Other people's recordings of the real CLI, which are read in place and never committed."""
    if not CAPTURES.is_dir():
        pytest.skip("the recordings in ../shared/captures are absent")
    return CAPTURES


@pytest.fixture
def acp_captures(captures):
    """The bare JSON-RPC messages of each ACP recording, out of its owner's envelope."""
    found = {}
    for path in [*captures.glob("acp/*/*.ndjson"), *captures.glob("acp/*/*.jsonl")]:
        rows = map(json.loads, path.read_text().splitlines())
        found[path.stem] = [
            json.loads(r["line"]) if "line" in r else r.get("message", r) for r in rows
        ]
    [path] = captures.glob("acp/*/credential-free-probe.json")
    probe = json.loads(path.read_text())
    found[path.stem] = [
        message
        for request, response in zip(probe["requests"], probe["responses"], strict=True)
        for message in ({"jsonrpc": "2.0", "id": response["id"], **request}, response)
    ]
    return found
