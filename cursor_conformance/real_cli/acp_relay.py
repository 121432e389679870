"""Follows an ACP conversation for the pass-through, and injects a scenario's `fs/*` requests."""

import json
import os
import sys
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from fake_cursor_agent.call_interface import object_at, parsed

if TYPE_CHECKING:
    from .pass_through import PassThrough

# The method that each step is sent as.
INJECTED_STEPS = {"fs_read": "fs/read_text_file", "fs_write": "fs/write_text_file"}


class AcpRelay:
    def __init__(self, call: "PassThrough", settings: dict[str, Any]) -> None:
        """`settings` are the model, mode and force that the command line asks for."""
        self._call = call
        self._process = call.process
        self._settings = settings
        self._writing = threading.Lock()
        self._workspace = "."
        # The ids of the requests that have no answer yet.
        self._prompts: list[object] = []
        self._loads: list[object] = []
        self._prompting = threading.Lock()

    def from_agent(self, line: str) -> None:
        message = message_in(line)
        if self._prompts or not self._loads:  # A loaded session's history has tool calls too.
            self._call.watch(message)
        match message:
            case {"result": {"configOptions": list(options)}}:
                for option in options:
                    self._set(option.get("id"), option.get("currentValue"))
            case {"params": {"update": {"currentModeId": mode}}}:
                self._set("mode", mode)
            case {"result": {"stopReason": reason}}:
                self._process.log.write("answer", reason=reason)
        if "id" in message and "method" not in message:
            self._end_request(message["id"])
        with self._writing:
            self._process.send("stdout", line)

    def _end_request(self, request: object) -> None:
        with self._prompting:
            if request in self._loads:
                self._loads.remove(request)
            if request in self._prompts:
                self._prompts.remove(request)
                if not self._prompts:
                    self._call.end_turn()

    def _set(self, option: object, value: object) -> None:
        if option in ("model", "mode"):
            name = str(value).partition("[")[0]
            self._settings[str(option)] = "auto" if name == "default" else name

    def from_host(self) -> Iterator[bytes]:
        """The lines to pass on. A prompt waits until the injected requests have been answered."""
        lines = self._logged_lines()
        for line, message in lines:
            if message.get("method") == "session/load":
                self._loads.append(message.get("id"))
            match message:
                case {"method": "session/new" | "session/load", "params": {"cwd": str(cwd)}}:
                    self._workspace = cwd
                    self._call.put_guard(cwd)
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
                    prompt = "\n".join(_texts(blocks))
                    with self._prompting:
                        self._prompts.append(request)
                    for name, args in self._call.start_turn(
                        self._workspace, prompt=prompt, **self._settings, **details
                    ):
                        yield from self._inject(session, name, args, lines)
            yield line

    def _logged_lines(self) -> Iterator[tuple[bytes, Any]]:
        for line in sys.stdin.buffer:
            text = line.decode(errors="replace")
            self._process.log.write("stdin", text=text)
            yield line, message_in(text)

    def _inject(
        self, session: str, step: str, args: dict[str, Any], lines: Iterator[tuple[bytes, Any]]
    ) -> Iterator[bytes]:
        params = {"content" if key == "text" else key: value for key, value in args.items()}
        params |= {"sessionId": session, "path": os.path.join(self._workspace, args["path"])}
        own_id = f"injected-{os.urandom(8).hex()}"
        self._tell_host(id=own_id, method=INJECTED_STEPS[step], params=params)
        for line, reply in lines:
            if reply.get("id") == own_id:
                outcome = "failed" if "error" in reply else "ok"
                self._process.log.write("tool", step=step, outcome=outcome, injected=True)
                # Said back as reply text, as the fake would say what it had been shown.
                if shown := object_at(reply, "result").get("content"):
                    content = {"type": "text", "text": f"{shown} "}
                    chunk = {"sessionUpdate": "agent_message_chunk", "content": content}
                    self._tell_host(
                        method="session/update", params={"sessionId": session, "update": chunk}
                    )
                return
            yield line

    def _tell_host(self, **message: object) -> None:
        with self._writing:
            self._process.out(json.dumps({"jsonrpc": "2.0", **message}))


def _texts(blocks: list[object]) -> Iterator[str]:
    for block in blocks:
        match block:
            case {"type": "text", "text": str(text)}:
                yield text
            case {"type": "resource_link", "uri": str(uri)}:
                yield unquote(uri.removeprefix("file://"))


def message_in(line: str) -> dict[str, Any]:
    """Empty if the line holds no JSON object."""
    return object_at(parsed(line.removeprefix("\ufeff")))
