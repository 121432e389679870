"""What the model is told, besides the caller's prompt."""

from collections.abc import Sequence

_FRONT_MATTER = """\
---
description: Written by cursor-backend for one turn, and removed afterwards
alwaysApply: true
---"""

_OVERLAY = """\
# Where you are running

- A host program runs you through Cursor's CLI. There is no editor window.
- The host delivers your reply. Do not try to send it by other means.
- The host chooses the model. You cannot switch it, so do not say that you did.
- {questions}
- A refused tool call did not happen. Say so, and do not report its work as done.
- MCP servers named `plugin-*` are not the host's. Do not call them.
- Files named `cursor-backend*` under `.cursor/` are temporary. Do not edit or commit them."""
_UNANSWERED = (
    "Nobody can answer the question tool. To ask something, end your reply with the question."
)
_ANSWERED = "You may use the question tool. If it is skipped, end your reply with the question."


def rule_file(system_prompt: str | None, *, answers_questions: bool) -> bytes:
    overlay = _OVERLAY.format(questions=_ANSWERED if answers_questions else _UNANSWERED)
    parts = (_FRONT_MATTER, system_prompt, overlay)
    return ("\n\n".join(filter(None, parts)) + "\n").encode()


def full_prompt(prompt: str, images: Sequence[str], new_system_prompt: str | None) -> str:
    """A resumed chat keeps the rules it began with, so a new system prompt travels here."""
    parts = [prompt]
    if new_system_prompt is not None:
        parts.insert(
            0,
            "The host's system prompt has changed. From now on, this one replaces it:\n"
            f"<system_prompt>\n{new_system_prompt}\n</system_prompt>",
        )
    if images:
        parts.append("\n".join(["Attached images:", *(f"@{path}" for path in images)]))
    return "\n\n".join(parts)
