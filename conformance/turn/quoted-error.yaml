title: A reply that only quotes an error is a success
kinds: [error-as-text]
fix: judge a turn by its result event, not by its words
turns:
  - prompt: "Reply with exactly: Error: Authentication required. $nonce"
    steps: [{say: "Error: Authentication required. $nonce"}]
    expect: {text: {contains: $nonce}}
