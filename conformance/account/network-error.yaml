title: A network error after some text is a failure
kinds: [error-as-text]
turns:
  - prompt: Write a long story.
    steps: [{say: Once upon a time}, {error: offline}]
    expect: {ok: false}
