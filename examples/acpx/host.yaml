# The npm package acpx, unmodified and with no driver: npm install -g acpx@0.19.1
name: acpx
transport: acp
features: [resume, files]
setup: [acpx, --format, quiet, --approve-all, cursor, sessions, new]
command: [acpx, --format, quiet, --approve-all, cursor, --, "{prompt}"]
# Its daemon keeps the agent on purpose. A short --ttl would race with the next turn.
teardown: [acpx, --format, quiet, cursor, sessions, close]
