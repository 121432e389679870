title: A usage limit, which comes after the turn has begun, is a failure
kinds: [plan-limit]
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [{error: usage-limit}]
    expect: {level: should, ok: false, most_attempts: 1}
