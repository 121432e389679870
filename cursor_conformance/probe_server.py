"""An MCP server for scenarios. Its one tool, `reveal`, gives the word in its command line."""

import json
import sys


def serve(word: str) -> None:
    tool = {"name": "reveal", "description": "Gives a word.", "inputSchema": {"type": "object"}}
    results = {
        "initialize": {
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "probe", "version": "1"},
        },
        "tools/list": {"tools": [tool]},
        "tools/call": {"content": [{"type": "text", "text": word}]},
    }
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            reply = {"jsonrpc": "2.0", "id": request["id"]}
            if request["method"] in results:
                reply["result"] = results[request["method"]]
            else:
                reply["error"] = {"code": -32601, "message": "Method not found"}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
