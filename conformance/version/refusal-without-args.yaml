title: A refusal that lacks the call's arguments does not disturb the turn
fix: pair tool events by call_id
cli: {version: 2026.09.18}
transports: [print]
turns:
  - prompt: "Try to run `date` and to fetch example.com, then reply with exactly: $nonce"
    steps: [{shell: date}, {fetch: "https://example.com"}, {say: $nonce}]
    expect: {text: {contains: $nonce}}
