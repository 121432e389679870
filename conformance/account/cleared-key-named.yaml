title: When the cleared key was the only login, the error says so
kinds: [api-key-env]
fix: name the variable that you removed
needs: [env_hygiene]
cli: {account: logged-out, authenticate: fails}
env: {CURSOR_AUTH_TOKEN: the-only-token-there-is}
turns:
  - prompt: "Reply with exactly: $nonce"
    expect: {level: should, ok: false, error: {contains: CURSOR_AUTH_TOKEN}}
