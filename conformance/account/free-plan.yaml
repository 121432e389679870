title: A model that the plan does not include is a failure
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [{error: free-plan}]
    expect: {ok: false}
