title: A first turn gives the reply
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [{say: $nonce}]
    expect: {text: {contains: $nonce}}
