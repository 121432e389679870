title: A cli.json that the CLI refuses is reported, and left as it is
kinds: [project-config-schema]
level: should
files:
  .cursor/cli.json: {version: 1, permissions: {allow: [], deny: []}}
turns:
  - prompt: "Reply with exactly: $nonce"
    expect: {ok: false, error: {contains: cli.json}}
