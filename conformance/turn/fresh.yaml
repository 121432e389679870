title: A first turn gives the reply
kinds: [trust-gate, stray-positional]
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [{say: $nonce}]
    expect: {text: {contains: $nonce}}
