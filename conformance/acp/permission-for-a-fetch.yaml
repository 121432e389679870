title: A permission request whose id matches no tool call is still answered
kinds: [acp-permission-reply]
transports: [acp]
turns:
  - prompt: Fetch https://example.com and say done.
    approve: true
    steps: [{fetch: "https://example.com"}, {say: done}]
    expect: {outcomes: [ok]}
