"""The examples in the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, language):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (DOCS / page).read_text("utf-8"))
    return [block for kind, block in found if kind == language]
