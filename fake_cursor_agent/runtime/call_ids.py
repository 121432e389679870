"""Tool call ids, whose form depends on who serves the model. Two forms hold a newline."""

import os

from .encoding import new_uuid, random_text

LOWER = "abcdefghijklmnopqrstuvwxyz0123456789"
MIXED = LOWER + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def call_id(model: str, number: int) -> str:
    if model.startswith("composer"):
        return f"tool_{new_uuid()[:-1]}"
    if model.startswith(("claude", "sonnet", "opus")):
        return f"toolu_bdrk_01{random_text(22, MIXED)}"
    if model.startswith("gpt"):
        return f"call_{random_text(24, MIXED)}\nfc_{os.urandom(25).hex()}"
    return f"call-{new_uuid()}-{number}\nfc_{new_uuid()}_0"


def model_call_id(request_id: str, step: int) -> str:
    return f"{request_id}-{step}-{random_text(4, LOWER)}"
