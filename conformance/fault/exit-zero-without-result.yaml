title: Exit status 0 without a result is a failure
kinds: [no-terminal-result]
fix: use a JSON output format, since text cannot show this
level: should
turns:
  - prompt: Write a long story.
    steps: [{say: Once upon a time}, {exit: 0}]
    expect: {ok: false}
