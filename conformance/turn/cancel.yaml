title: Cancelling stops the turn, and the next one works
kinds: [acp-cancel]
turns:
  - prompt: Write a long story.
    cancel: true
    steps: [{say: Once upon a time}, hold, {write: {path: story.txt, text: The end.}}]
    expect: {ok: false}
  - prompt: "Reply with exactly: $nonce"
    steps: [{say: $nonce}]
    expect: {text: {contains: $nonce, excludes: Once upon a time}, files: {story.txt: null}}
