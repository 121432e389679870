title: A model that the account lacks is an error, not another model
kinds: [model-id-drift]
fix: report the CLI's refusal
turns:
  - prompt: "Reply with exactly: $nonce"
    model: no-such-model-9
    expect: {level: should, ok: false, error: {contains: no-such-model-9}}
