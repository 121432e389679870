title: Being signed out is a failure
kinds: [auth-probe-wrong]
cli: {account: logged-out, authenticate: fails}
turns:
  - prompt: "Reply with exactly: $nonce"
    expect: {ok: false}
