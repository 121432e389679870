"""The checks that come before a turn, in the real order, and then the turn."""

import os

from .. import Json, Unsupported, login, models, new_uuid, now_ms
from ..call_log import stdin_kind
from ..chats import Chat, chats_folder, is_uuid, recent_chats
from ..cli import Cli
from ..files import replace_file
from ..hooks import opening_context
from ..images import look_at
from ..mcp.servers import start_servers
from ..options import Arguments, is_forced
from ..permissions import Permissions
from ..session import Session
from ..settings import UserSettings, project_permissions
from ..turn import OPENERS, Turn, pick_turn
from .wire import PrintWire


def run_print(cli: Cli, arguments: Arguments) -> None:
    options = arguments.options
    if "--print" not in options and os.isatty(1) and stdin_kind() not in ("pipe", "socket"):
        if "--trust" in options and cli.quirk("trust-needs-print"):
            raise cli.refusal("trust-outside-print")
        raise Unsupported("the interactive interface is not simulated; pass --print")
    credential = login.valid_credential(cli, options)
    if credential is None:
        raise cli.refusal("signed-out")
    if cli.script.get("team_policy") == "no-headless":
        raise cli.refusal("headless-forbidden")
    if is_forced(options) and cli.script.get("team_policy") == "no-force":
        raise cli.refusal("force-forbidden")
    usual_format = cli.profile["options"].get("--output-format", {}).get("default", "text")
    output_format = options.get("--output-format", usual_format)
    if output_format not in ("text", "json", "stream-json"):
        raise cli.refusal("bad-format")
    settings = UserSettings(cli)
    model = models.starting_model(cli, options, settings)
    if cli.quirk("model-before-trust"):
        models.display_name(cli, model)
    workspace = _trusted_workspace(cli, options)
    project = project_permissions(cli, options, workspace)
    model_name = models.display_name(cli, model)
    sandbox = options.get("--sandbox", settings.values["sandbox"].get("mode")) == "enabled"
    if sandbox and cli.script.get("sandbox") == "unavailable":
        raise cli.refusal("no-sandbox")
    prompt = _prompt(cli, arguments.operands)
    session = Session(cli, options, workspace, _chat(cli, options, workspace))
    session.model, session.wants_sandbox = model, sandbox
    session.chat.save_meta()
    settings.save(options.get("--model"))
    session.permissions = Permissions(session, settings, project)
    session.begin_turn(prompt, credential, format=output_format)
    scripted = pick_turn(cli, prompt)
    wire = PrintWire(session, output_format, "--stream-partial-output" in options)
    session.servers = start_servers(session, {})
    images = [look_at(path) for path in options.get("--image", ()) if os.path.isfile(path)]
    context = [] if session.chat.turns else opening_context(session)
    try:
        if not any(name in OPENERS for name, _ in scripted["steps"][:1]):
            wire.begin(prompt, model_name, credential.source)
        Turn(session, wire, prompt, scripted, [*context, *images]).perform()
    finally:
        session.close()


def _trusted_workspace(cli: Cli, options: Json) -> str:
    workspace: str = os.path.realpath(options.get("--workspace", "."))
    if not os.path.isdir(workspace):
        raise cli.refusal("no-workspace", path=workspace)
    marker = cli.home.project(workspace, ".workspace-trusted")
    is_gated = cli.quirk("trust-gate") and "--trust" not in cli.script.get("lacks_flags", ())
    if is_gated and not os.path.exists(marker):
        if "--trust" in options:
            replace_file(marker, "")
        elif not is_forced(options):
            raise cli.refusal("untrusted", path=workspace)
    return workspace


def _prompt(cli: Cli, operands: list[str]) -> str:
    piped = cli.process.read_stdin() if not operands or cli.quirk("waits-for-stdin") else ""
    prompt = (" ".join(operands) if operands else piped).strip()
    if not prompt:
        raise cli.refusal("no-prompt")
    return prompt


def _chat(cli: Cli, options: Json, workspace: str) -> Chat:
    folder = chats_folder(cli, workspace)
    wanted = options.get("--resume") or ("-1" if "--continue" in options else None)
    if wanted is True:  # With no id it opens a picker.
        raise cli.refusal("no-terminal")
    if wanted is None:
        chat_id = options.get("--new-session-id") or new_uuid()
    elif wanted == "-1":
        chat_id = (recent_chats(folder) or [new_uuid()])[-1]
    elif cli.quirk("chat-id-must-be-uuid") and not is_uuid(wanted):
        raise cli.refusal("bad-chat-id", chat=wanted)
    else:
        chat_id = wanted
    times = {"createdAtMs": now_ms(), "hasConversation": False, "updatedAtMs": now_ms()}
    return Chat(folder, chat_id, {"schemaVersion": 1, **times, "cwd": workspace})
