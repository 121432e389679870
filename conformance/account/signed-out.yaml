title: Being signed out is a failure
cli: {account: logged-out}
turns:
  - prompt: "Reply with exactly: $nonce"
    expect: {ok: false}
