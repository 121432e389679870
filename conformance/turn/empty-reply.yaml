title: A turn that succeeds with no text gets an answer
kinds: [read-only-mode]
level: should
turns:
  - prompt: Think it over, and say nothing.
    steps: [{think: Nothing to say.}]
    expect: {ok: null}
