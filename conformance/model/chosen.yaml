title: The chosen model is the one that runs
fix: pass --model on every turn
turns:
  - prompt: "Reply with exactly: $nonce"
    model: gpt-5.2-high
    steps: [{say: $nonce}]
    expect: {ran: {model: gpt-5.2-high}}
