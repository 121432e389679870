# The npm package acpx, unmodified and with no driver: npm install -g acpx@0.19.1
# It has --model too, but refuses `auto`, which {model} is in a turn that names no model.
# Its daemon keeps the agent for 300 s by default, on purpose; --ttl shortens that.
name: acpx
transport: acp
features: [resume, files]
setup: [acpx, --format, quiet, --approve-all, --ttl, "1", cursor, sessions, new]
command: [acpx, --format, quiet, --approve-all, --ttl, "1", cursor, --, "{prompt}"]
