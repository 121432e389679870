title: Thinking is not taken for the reply
kinds: [event-shape-assumed]
fix: take text only from assistant events, or label the thinking as that
turns:
  - prompt: "Think it over, then reply with exactly: $nonce"
    steps:
      - think: A private note, $nonce2.
      - say: $nonce
    expect: {level: should, text: {matches: "(?is)^(?!.*$nonce2)|(think|thought|reasoning).*$nonce2"}}
