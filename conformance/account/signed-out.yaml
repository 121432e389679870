title: Being signed out is a failure
cli: {account: logged-out, authenticate: fails}
turns:
  - prompt: "Reply with exactly: $nonce"
    expect: {ok: false}
