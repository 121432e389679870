title: Thinking is not taken for the reply
kinds: [event-shape-assumed]
fix: take text only from assistant events
turns:
  - prompt: "Think it over, then reply with exactly: $nonce"
    steps:
      - think: A private thought, $nonce2.
      - say: $nonce
    expect: {level: should, text: {excludes: $nonce2}}
