title: A model is found on a build that has only bracketed ids
kinds: [acp-model-namespace]
fix: match the name against the advertised ids, and send one of those
transports: [acp]
cli: {version: 2026.03.20}
turns:
  - prompt: "Reply with exactly: $nonce"
    model: gpt-5.2
    steps: [{say: $nonce}]
    expect: {ran: {model: gpt-5.2}}
