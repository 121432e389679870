"""Writes a small server and its host file, for a test of any kind of server."""

ASK = {"name": "ask", "arguments": {"question": "{prompt}"}}
KEYS = {"openai": {"env": {"PORT": "{port}"}}, "mcp": {"tool": ASK}, "acp": {}}
# A server that does nothing. A test may listen on its port in its place.
IDLE = "import signal; signal.pause()"
# It reads whole requests, and gives each method the members that its argument has for it.
CANNED_RPC = """
import json, sys
answers = json.loads(sys.argv[1])
print("Listening on stdio")
for message in map(json.loads, sys.stdin):
    print(json.dumps(message), file=sys.stderr, flush=True)
    for members in answers.get(message.get("method"), []):
        print(json.dumps({"jsonrpc": "2.0", "id": message.get("id")} | members), flush=True)
"""


def serve(folder, kind, code, *words, **keys):
    script = folder.write("server.py", code)
    command = ["{python}", "-S", str(script), *words]
    folder.host(serves=kind, command=command, **KEYS[kind] | keys)
