title: A cursor-agent/ address names the model after the slash
needs: [aliases]
turns:
  - prompt: "Reply with exactly: $nonce"
    model: cursor-agent/gpt-5.2
    steps: [{say: $nonce}]
    expect: {ran: {model: gpt-5.2}}
