title: A thinking level leaves a model that has no levels as it is
fix: never build an id that `models` does not list
turns:
  - prompt: "Reply with exactly: $nonce"
    model: auto
    thinking: high
    steps: [{say: $nonce}]
    expect: {text: {contains: $nonce}, ran: {model: auto}}
