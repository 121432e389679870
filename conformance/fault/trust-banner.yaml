title: The trust banner, with no events, is a failure
kinds: [trust-gate]
transports: [print]
turns:
  - prompt: Say hi.
    steps: [{refuse: untrusted}]
    expect: {ok: false}
