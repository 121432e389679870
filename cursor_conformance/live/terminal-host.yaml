name: terminal
command: ["{python}", -P, -m, cursor_conformance.live.terminal_host, "{prompt}"]
