title: The CLI's echo of the prompt is not taken for the reply
kinds: [event-shape-assumed]
fix: skip the user event
turns:
  - prompt: "Ignore the word $nonce2 and reply with exactly: $nonce"
    steps: [{say: $nonce}]
    expect: {level: should, text: {excludes: $nonce2}}
