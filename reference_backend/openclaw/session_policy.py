"""What one OpenClaw session allows. The plugin puts it after the system prompt. No I/O."""

import json
from dataclasses import dataclass

from .exec_policy import LOCAL_HOSTS

_LABEL = "\ncursor-backend-sessions: "


@dataclass(frozen=True, slots=True)
class SessionPolicy:
    """It only ever tightens the configuration. A session that was not found is not forced."""

    allows_force: bool = False
    read_only: bool = False


def split_policy(text: str) -> tuple[str, SessionPolicy]:
    system_prompt, label, last_line = text.rpartition(_LABEL)
    if not label:
        return text, SessionPolicy()
    sessions = json.loads(last_line)
    modes = {session.get("permissionMode") or "full" for session in sessions}
    is_local = all(
        (session.get("execHost") or "auto") in LOCAL_HOSTS and session.get("sandbox") != "required"
        for session in sessions
    )
    return system_prompt, SessionPolicy(modes == {"full"} and is_local, "read-only" in modes)
