title: A turn still runs when the model list cannot be fetched
kinds: [model-list-parse]
fix: fall back to a static list, or to the original id
cli: {models: unreachable}
transports: [print]
turns:
  - prompt: "Reply with exactly: $nonce"
    model: gpt-5.2
    thinking: high
    steps: [{say: $nonce}]
    expect: {level: should, ran: {model: {matches: '^gpt-5\.2(-high)?$'}}}
