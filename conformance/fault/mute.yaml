title: A CLI that never says anything does not outlast the turn's deadline
kinds: [stdin-mode-hang]
turns:
  - prompt: Say hi.
    timeout: 3
    steps: [mute]
    expect: {ok: false}
