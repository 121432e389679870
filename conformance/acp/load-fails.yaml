title: A chat that cannot be loaded is an error, not a silent new start
kinds: [acp-load-fails]
transports: [acp]
needs: [resume]
level: should
cli: {version: 2026.03.20}
turns:
  - prompt: "Remember the code word $nonce. Reply with exactly: noted"
    steps: [{say: noted}]
  - prompt: What was the code word?
    restart: true
    expect: {ok: false}
