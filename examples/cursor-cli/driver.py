"""Puts cursor-cli behind the driver protocol: a `done` line for each `prompt` line."""

import json
import sys

from cursor_cli.runner import cursor_cli

chat_id = None
for line in sys.stdin:
    request = json.loads(line)
    try:
        # The package's own default, composer-1, is no longer offered.
        result = cursor_cli(request["text"], model=request.get("model", "auto"), chat_id=chat_id)
        chat_id = result["session_id"]
        answer = {"ok": True, "text": result["result"]}
    except Exception as error:
        answer = {"ok": False, "error": str(error)}
    print(json.dumps({"type": "done", **answer}), flush=True)
