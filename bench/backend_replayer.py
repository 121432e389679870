"""Stands in for the CLI, and sends a turn that was recorded from the fake, at the speed of a copy.

`backend_replayer.py FOLDER ARGUMENT…`. FOLDER has `models`, `print` and `acp`, which hold what the
fake wrote, and `answers`, which holds its answer to each ACP method.
"""

import json
import os
import sys

folder, arguments = sys.argv[1], sys.argv[2:]


def send(name: str) -> None:
    with open(os.path.join(folder, name), "rb") as recording:
        while data := recording.read(1 << 16):
            sys.stdout.buffer.write(data)


if arguments == ["acp"]:
    with open(os.path.join(folder, "answers"), "rb") as file:
        answers = json.load(file)
    for request in map(json.loads, sys.stdin):
        if request["method"] == "session/prompt":
            send("acp")
        answer = {"jsonrpc": "2.0", "id": request["id"], "result": answers[request["method"]]}
        print(json.dumps(answer), flush=True)
else:
    send("models" if arguments == ["models"] else "print")
