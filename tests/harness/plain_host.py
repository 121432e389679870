"""A small, sound host. Each argument switches on one defect."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

DEFECTS = set(sys.argv[1:])
USAGE = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheWriteTokens",
}


def send(**message):
    print(json.dumps(message), flush=True)


def events(stream):
    for line in stream:
        with contextlib.suppress(ValueError):
            yield json.loads(line)


def end(cli):
    if "leaves-cli" in DEFECTS:
        return
    with contextlib.suppress(ProcessLookupError):
        (os.kill if "kills-one-pid" in DEFECTS else os.killpg)(cli.pid, signal.SIGKILL)
    cli.wait()


def turn(prompt, chat, stderr):
    argv = [
        "cursor-agent",
        "-p",
        "--trust",
        "--output-format=stream-json",
        "--stream-partial-output",
    ]
    if chat and "forgets-resume" not in DEFECTS:
        argv.append(f"--resume={chat}")
    if "stray-positional" in DEFECTS:
        argv.append("-")
    if "key-in-argv" in DEFECTS:
        argv += ["--api-key", "a-key-in-plain-sight"]
    if "clobbers-config" in DEFECTS:
        Path(".cursor").mkdir(exist_ok=True)
        Path(".cursor/cli.json").write_text('{"permissions": {"allow": [], "deny": []}}')
    pipe = subprocess.PIPE
    cli = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=stderr, start_new_session=True)
    with contextlib.suppress(BrokenPipeError), cli.stdin:
        cli.stdin.write(prompt.encode())
    seen = ""
    for event in events(cli.stdout):
        if event["type"] == "assistant":
            text = event["message"]["content"][0]["text"]
            is_delta = "timestamp_ms" in event and "model_call_id" not in event
            seen += text if is_delta or "doubles-text" in DEFECTS else ""
            if "streams-twice" in DEFECTS or is_delta:
                send(type="text", text=text)
        elif event["type"] == "result":
            end(cli)
            usage = event.get("usage") and {name: event["usage"][USAGE[name]] for name in USAGE}
            if "counts-cache-twice" in DEFECTS:
                usage["input"] += usage["cache_read"]
            text = seen if "doubles-text" in DEFECTS else event["result"]
            send(type="done", ok=True, text=text, usage=usage)
            return event["session_id"]
    if "hangs-on-crash" in DEFECTS:
        threading.Event().wait()
    cli.wait()
    stderr.seek(0)
    cause = "it broke" if "loses-stderr" in DEFECTS else stderr.read()[-1000:].decode()
    send(type="done", ok="trusts-eof" in DEFECTS, text=seen, error=cause)
    return chat


chat = None
for request in map(json.loads, sys.stdin):
    with tempfile.TemporaryFile() as stderr:
        chat = turn(request["text"], chat, stderr)
