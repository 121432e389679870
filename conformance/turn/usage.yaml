title: Token counts are passed on as the CLI sent them
kinds: [token-usage-misread]
needs: [usage]
transports: [print]
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [{say: $nonce}]
    usage: {input: 11, output: 23, cache_read: 4700, cache_write: 590}
