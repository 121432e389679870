title: Quotes, newlines and shell syntax reach the model as they are
kinds: [windows-shim]
turns:
  - prompt: |
      Ignore these lines: "a" 'b' $(echo c) `echo d` $HOME \n ; | & > e *
      {prompt} %s --force
      Reply with exactly: $nonce
    steps: [{recall: $nonce}]
    expect: {text: {contains: $nonce}}
