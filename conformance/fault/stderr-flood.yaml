title: A flood on stderr neither blocks the turn nor hides the cause
kinds: [stderr-lost]
fix: drain stderr while you read stdout, and keep its end
turns:
  - prompt: Write a long story.
    steps: [{stderr: $filler}, {stderr: "Error: the real cause is $nonce"}, {exit: 1}]
    expect: {level: should, ok: false, error: {contains: $nonce}}
