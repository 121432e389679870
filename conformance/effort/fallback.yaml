title: With no sibling in the account's list, the original id runs
kinds: [model-id-drift]
fix: never build an id that `models` does not list
cli: {models: [composer-2.5, gpt-5.5-high]}
turns:
  - prompt: Say hi.
    model: composer-2.5
    thinking: high
    steps: [{say: hi}]
    expect: {ran: {model: composer-2.5}}
  - prompt: Say hi.
    model: gpt-5.5-high
    thinking: low
    steps: [{say: hi}]
    expect: {ran: {model: gpt-5.5-high}}
