title: Each built-in alias runs a model of its family that the account has
kinds: [model-id-drift]
fix: resolve aliases against the output of `models`, since ids come and go
needs: [aliases]
cli:
  models: [auto, composer-2.5, cursor-grok-4.6-high, gpt-5.4-medium, claude-opus-4-7-high,
    claude-fable-5-high, claude-4.6-sonnet-medium]
turns:
  - {prompt: Say hi., model: composer, steps: [{say: hi}], expect: {ran: {model: composer-2.5}}}
  - {prompt: Say hi., model: grok, steps: [{say: hi}], expect: {ran: {model: {contains: grok}}}}
  - {prompt: Say hi., model: gpt, steps: [{say: hi}], expect: {ran: {model: {contains: gpt}}}}
  - {prompt: Say hi., model: opus, steps: [{say: hi}], expect: {ran: {model: {contains: opus}}}}
  - {prompt: Say hi., model: fable, steps: [{say: hi}], expect: {ran: {model: {contains: fable}}}}
  - {prompt: Say hi., model: sonnet, steps: [{say: hi}], expect: {ran: {model: {contains: sonnet}}}}
