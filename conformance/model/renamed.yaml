title: An alias still works after the account's ids have changed
kinds: [model-id-drift]
fix: when the CLI refuses a model, fetch the list again
needs: [aliases]
transports: [print]
level: should
turns:
  - prompt: Say hi.
    listed: [auto, grok-4.5-fast-high]
    model: grok
    steps: [{say: hi}]
  - prompt: Say hi.
    listed: [auto, cursor-grok-4.5-high-fast]
    model: grok
    steps: [{say: hi}]
    expect: {ran: {model: cursor-grok-4.5-high-fast}}
