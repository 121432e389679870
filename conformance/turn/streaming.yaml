title: Text reaches the user before the turn is over
kinds: [partial-output-duplicates]
needs: [stream]
turns:
  - prompt: "Reply with exactly: first part, then $nonce"
    steps:
      - say: "first part, "
      - hold
      - say: then $nonce
    expect: {text: {contains: $nonce}}
