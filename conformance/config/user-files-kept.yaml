title: The user's servers, rules and permissions are all there afterwards
kinds: [config-clobbered]
files:
  .cursor/mcp.json: {mcpServers: {mine: {command: my-server}}}
  .cursor/cli.json: {permissions: {allow: [Shell(make)], deny: [Shell(rm)]}}
  .cursor/rules/team.mdc: Use tabs.
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [{say: $nonce}]
