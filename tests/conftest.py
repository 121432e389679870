from pathlib import Path

import pytest

CAPTURES = Path(__file__).resolve().parents[2] / "shared" / "captures"


@pytest.fixture
def captures():
    """Other people's recordings of the real CLI, which are read in place and never committed."""
    if not CAPTURES.is_dir():
        pytest.skip("the recordings in ../shared/captures are absent")
    return CAPTURES
