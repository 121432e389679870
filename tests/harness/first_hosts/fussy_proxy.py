"""Wants a key and a model from its own list, declines to stream, and ignores the model."""

import json
import os
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    def answer(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        lines = subprocess.check_output(["cursor-agent", "models"], text=True).splitlines()
        self.answer({"data": [{"id": f"cursor/{x.split()[0]}"} for x in lines if " - " in x]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != "Bearer sesame":
            return self.send_error(401)
        if body.get("stream") or body["model"] == "auto":
            return self.send_error(400)
        prompt = body["messages"][-1]["content"]
        reply = subprocess.check_output(["cursor-agent", "-pf"], input=prompt, text=True)
        return self.answer({"choices": [{"message": {"content": reply}}]})


HTTPServer(("127.0.0.1", int(os.environ.get("PORT", 0))), Handler).serve_forever()
