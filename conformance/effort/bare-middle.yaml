title: The middle level may have no suffix
fix: take the bare id as medium where the list has no -medium
cli: {models: [gpt-5.3-codex-low, gpt-5.3-codex, gpt-5.3-codex-high]}
turns:
  - prompt: Say hi.
    model: gpt-5.3-codex-high
    thinking: medium
    steps: [{say: hi}]
    expect: {ran: {model: gpt-5.3-codex}}
  - prompt: Say hi.
    model: gpt-5.3-codex
    thinking: low
    steps: [{say: hi}]
    expect: {ran: {model: gpt-5.3-codex-low}}
