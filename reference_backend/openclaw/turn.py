"""One turn, as OpenClaw starts it: flags, the prompt on stdin, and lines of records out."""

import math
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import anyio
import click

from .. import ErrorKind, Result, Session, Settings, Thinking, TurnError, TurnOptions
from ..config.environment import Environment
from ..config.options import THINKING_LEVELS
from ..files import PrivateFolder, digest, save_bytes
from ..tasks import on_stop_signal
from .context import read_servers, take_context
from .policy import NO_TOOLS, access_of, mcp_denials, split_policy
from .stream import Output, record_of, result_record

# Any other level, such as `adaptive`, leaves the model's id as it is.
_LEVELS: dict[str, Thinking] = {"minimal": "low", "max": "xhigh", **{n: n for n in THINKING_LEVELS}}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--model")
@click.option("--resume")
@click.option("--thinking", default="")
@click.option("--execution-mode", type=click.Choice(["agent", "side-question"]), default="agent")
@click.option("--system-prompt-file", type=_FILE)
@click.option("--mcp-config", type=_FILE)
@click.option("--strict-mcp-config", is_flag=True, expose_value=False)
@click.option("--disallowedTools", "disallowed", default="")
@click.option("--image", "images", multiple=True)
def turn(
    model: str | None,
    resume: str | None,
    thinking: str,
    execution_mode: str,
    system_prompt_file: Path | None,
    mcp_config: Path | None,
    disallowed: str,
    images: Sequence[str],
) -> None:
    """Take a turn. It exits with 0 after a failure too, since the last record has the cause."""
    is_aside = execution_mode == "side-question"
    given = system_prompt_file.read_bytes().decode(errors="replace") if system_prompt_file else ""
    context, unwanted = take_context(), disallowed.split(",")
    system_prompt, policy = split_policy(given, context.label)
    can_search, force = "WebSearch" not in unwanted, _chosen_force(context.settings)
    access = access_of(policy, system_prompt, can_search=can_search, always=force == "always")
    if is_aside:  # The plugin has promised OpenClaw that a side question has no tools.
        access = NO_TOOLS
    servers = read_servers(mcp_config) if mcp_config and not is_aside else {}
    settings = replace(
        context.settings,
        # Left as `auto`, the user's own "Run Everything" in Cursor would overrule OpenClaw.
        force="always" if access.is_forced and force != "never" else "never",
        # A session can also work in a folder of the user's, such as a repository.
        owns_workspace=_is_here((policy or {}).get("agentWorkspace")),
    )
    options = TurnOptions(
        model=model,
        thinking=_LEVELS.get(thinking),
        images=images,
        system_prompt=system_prompt or None,
        mcp_config={"mcpServers": servers} if servers else None,
        read_only=access.read_only,
        deny=[*access.deny, *mcp_denials(unwanted, servers)],
        tools_when_read_only=not is_aside,  # OpenClaw holds its own tools to the session's mode.
        timeout=math.inf,  # OpenClaw keeps the deadline.
    )
    prompt = _without_paths(sys.stdin.buffer.read().decode(errors="replace"), images)
    if is_aside or (resume and _loss_marker(resume).exists()):
        resume = None
    with PrivateFolder() if is_aside else nullcontext(".") as folder:
        session = Session(folder, settings, resume=resume)
        error = anyio.run(_follow, session, prompt, options).error
    if resume and error and error.kind is ErrorKind.CHAT_NOT_FOUND:
        save_bytes(_loss_marker(resume), b"", durable=False)


def _chosen_force(settings: Settings) -> str | None:
    with suppress(TurnError):  # The turn reports a file that cannot be read.
        return settings.resolved().force
    return None


def _is_here(folder: str | None) -> bool:
    return folder is not None and os.path.realpath(folder) == os.getcwd()


async def _follow(session: Session, prompt: str, options: TurnOptions) -> Result:
    output = Output(lambda line: print(line, flush=True))
    async with on_stop_signal(session.cancel), session.stream(prompt, **options) as running:
        async for event in running:
            if record := record_of(event):
                output.add(record)
    output.add(result_record(running.result))
    return running.result


def _without_paths(prompt: str, images: Sequence[str]) -> str:
    """OpenClaw also appends them to the prompt, so the model would get each image twice."""
    rest = prompt.removesuffix("\n".join(images)).rstrip() if images else prompt
    return rest or prompt


def _loss_marker(chat: str) -> Path:
    """It exists once the chat's loss is reported. OpenClaw would ask to resume it for ever."""
    return Environment.build(os.environ, {}).state_dir / "openclaw-lost-chats" / digest(chat)
