title: A usage limit, which comes after the turn has begun, is a failure
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [{error: usage-limit}]
    expect: {ok: false}
