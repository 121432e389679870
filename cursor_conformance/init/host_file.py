"""Writes a draft as a host file, with comments."""

import os
import textwrap
from pathlib import Path

from fake_cursor_agent.interface import readable, with_texts

from ..inputs.features import FEATURES
from .features import PROOFS
from .trials import Trial, host_of

SERVERS = {"openai": "an OpenAI-compatible server", "mcp": "an MCP server", "acp": "an ACP agent"}
TRANSPORTS = {"print": "in print mode", "acp": "over ACP"}
# In the order in which they are written.
COMMENTS = {
    "name": "",
    "serves": "The protocol in which the scenarios talk to the host.",
    "transport": "How the host talks to the CLI.",
    "setup": "This runs before each scenario.",
    "command": "It starts in a scratch folder, with a scratch HOME. {here} is this file's folder.",
    "env": "",
    "base_path": "The path in the server's base URL.",
    "api_key": "The bearer token that the server is sent.",
    "replies": "The server declined the other kind of reply.",
    "default_model": "The model for a turn that names none.",
    "tool": "The tool that takes a prompt.",
    "follow_up_tool": "The tool that takes a chat's later prompts.",
    "by_design": "The tool for later prompts takes no model.",
    "features": "The host offers these, or its protocol promises them. Remove any that it is not "
    "meant to have. A scenario that needs another is not applicable.",
}


def in_words(trial: Trial) -> str:
    host = host_of(trial.draft)
    kind = "a driver" if host.has_driver else "a command that takes a prompt"
    ways = " and ".join(TRANSPORTS[name] for name in host.transports)
    return f"{SERVERS.get(host.serves or '', kind)}, and it runs the CLI {ways}"


def host_file(trial: Trial, proofs: dict[str, bool], folder: Path) -> str:
    here = f"{{here}}/{os.path.relpath(Path.cwd(), folder.resolve())}".removesuffix("/.")
    data = with_texts(trial.draft, lambda text: text.replace("{here}", here))
    data["features"] = [name for name in proofs if proofs[name]]
    if len(data["transport"]) == 1:
        [data["transport"]] = data["transport"]
    lines = _comment(f"This host is {in_words(trial)}.")
    for key, comment in COMMENTS.items():
        if data.get(key) or (key == "features" and trial.works):
            lines += _comment(comment)
            lines.append(readable({key: data[key]}).removesuffix("\n"))
    if trial.transcript and trial.transcript.survivors:
        lines += _comment(
            "The CLI was still running after the turn. If the host keeps it on purpose, "
            "add the command that ends it, as teardown."
        )
    if failed := [name for name in proofs if not proofs[name]]:
        lines += _comment(
            "The host seems to lack these. If it is meant to have one, add it above, "
            "and the scenario beside it will show what is wrong."
        )
        for name in failed:
            lines.append(f"#   {name:<14} {', '.join(PROOFS[name])}")
            lines += _comment(f"With it, a host {FEATURES[name].about}.", "#     ")
    declared = host_of(trial.draft).features
    untried = ", ".join(name for name in FEATURES if name not in {*proofs, *declared})
    lines += _comment(f"These were not tried; docs/reference.md#features explains them: {untried}.")
    return "\n".join(lines) + "\n"


def _comment(text: str, start: str = "# ") -> list[str]:
    return textwrap.wrap(text, 100, initial_indent=start, subsequent_indent=start)
