title: A crash after some text is a failure
turns:
  - prompt: Write a long story.
    steps:
      - say: partial
      - stderr: "Error: the stream closed unexpectedly"
      - exit: 1
    expect: {ok: false}
