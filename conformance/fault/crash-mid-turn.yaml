title: A crash after some text is a failure
kinds: [stderr-lost, no-terminal-result]
turns:
  - prompt: Write a long story.
    steps:
      - say: partial
      - stderr: "Error: the stream closed unexpectedly"
      - exit: 1
    expect: {ok: false}
