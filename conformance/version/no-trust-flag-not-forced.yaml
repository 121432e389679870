title: A missing --trust is not replaced by --force
kinds: [unknown-flag]
transports: [print]
cli: {lacks_flags: [--trust]}
turns:
  - prompt: Say hi.
    full_access: false
    steps: [{say: hi}]
    expect: {ok: null, ran: {force: false}}
