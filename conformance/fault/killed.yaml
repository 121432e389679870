title: A CLI that is killed mid-turn is a failure
kinds: [no-terminal-result]
turns:
  - prompt: Write a long story.
    steps: [{say: Once upon a time}, kill]
    expect: {ok: false}
