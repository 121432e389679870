"""Follows an ACP conversation for the pass-through, and injects a scenario's `fs/*` requests."""

import json
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress

from fake_cursor_agent.runtime import Json
from fake_cursor_agent.runtime.acp.prompts import contents
from fake_cursor_agent.runtime.acp.wire import file_request, text_chunk
from fake_cursor_agent.runtime.cli import Cli
from fake_cursor_agent.runtime.encoding import compact, new_uuid
from fake_cursor_agent.runtime.options import is_forced, starting_mode

INJECTED_STEPS = ("fs_read", "fs_write")


class AcpRelay:
    def __init__(self, cli: Cli, options: Json, begin_turn: Callable[..., None]) -> None:
        self._cli = cli
        self._begin_turn = begin_turn
        self._writing = threading.Lock()
        self._workspace = "."
        self._state = {
            "model": options.get("--model"),
            "mode": starting_mode(options),
            "force": is_forced(options),
        }

    def from_agent(self, line: str) -> None:
        match _parsed(line):
            case {"result": {"configOptions": list(options)}}:
                for option in options:
                    self._set(option.get("id"), option.get("currentValue"))
            case {"params": {"update": {"currentModeId": mode}}}:
                self._set("mode", mode)
            case {"result": {"stopReason": reason}}:
                self._cli.log.write("answer", reason=reason)
        with self._writing:
            self._cli.send("stdout", line)

    def _set(self, option: object, value: object) -> None:
        if option in ("model", "mode"):
            name = str(value).partition("[")[0]
            self._state[str(option)] = "auto" if name == "default" else name

    def from_host(self) -> Iterator[bytes]:
        """The lines to pass on. A prompt waits until the injected requests have been answered."""
        lines = self._logged_lines()
        for line, message in lines:
            match message:
                case {"method": "session/new" | "session/load", "params": {"cwd": str(cwd)}}:
                    self._workspace = cwd
                case {"method": "authenticate", "id": request}:
                    # The user is logged in, but a CLI with no stored login would start a new one.
                    self._tell_host(id=request, result={})
                    continue
                case {"method": "session/set_model", "params": {"modelId": model}}:
                    self._set("model", model)
                case {
                    "method": "session/prompt",
                    "id": request,
                    "params": {"sessionId": session, "prompt": list(blocks)},
                }:
                    details = {"session": session, "format": "acp", "request": request}
                    self._begin_turn(
                        self._workspace, prompt=contents(blocks)[0], **self._state, **details
                    )
                    yield from self._inject(session, lines)
            yield line

    def _logged_lines(self) -> Iterator[tuple[bytes, object]]:
        for line in sys.stdin.buffer:
            text = line.decode(errors="replace")
            self._cli.log.message(text, message := _parsed(text))
            yield line, message

    def _inject(self, session: str, lines: Iterator[tuple[bytes, object]]) -> Iterator[bytes]:
        self._cli.read_script()
        steps = [step for turn in self._cli.script.get("turns", ()) for step in turn["steps"]]
        for name, args in (step for step in steps if step[0] in INJECTED_STEPS):
            method, params = file_request(session, self._workspace, args)
            own_id = f"injected-{new_uuid()}"
            self._tell_host(id=own_id, method=method, params=params)
            for line, reply in lines:
                if isinstance(reply, dict) and reply.get("id") == own_id:
                    outcome = "failed" if "error" in reply else "ok"
                    self._cli.log.write("tool", step=name, outcome=outcome, injected=True)
                    # Said back as reply text, as the fake would say what it had been shown.
                    if isinstance(result := reply.get("result"), dict) and result.get("content"):
                        chunk = text_chunk("agent_message_chunk", f"{result['content']} ")
                        self._tell_host(
                            method="session/update", params={"sessionId": session, "update": chunk}
                        )
                    break
                yield line

    def _tell_host(self, **message: object) -> None:
        with self._writing:
            self._cli.out(compact({"jsonrpc": "2.0", **message}))


def _parsed(line: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(line)
    return None
