title: Output that ends in the middle of a line is a failure
kinds: [no-terminal-result]
turns:
  - prompt: Write a long story.
    steps: [cut, {say: Once upon a time there was a stream}]
    expect: {ok: false}
