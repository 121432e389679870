title: A model that the plan does not include is a failure
kinds: [plan-limit]
level: should
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [{error: free-plan}]
    expect: {ok: false, most_attempts: 1}
