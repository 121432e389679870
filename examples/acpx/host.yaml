# The npm package acpx, unmodified and with no driver: npm install -g acpx@0.19.1
name: acpx
transport: acp
features: [resume]
setup: [acpx, --format, quiet, --approve-all, --ttl, "1", cursor, sessions, new]
command: [acpx, --format, quiet, --approve-all, --ttl, "1", cursor, --, "{prompt}"]
