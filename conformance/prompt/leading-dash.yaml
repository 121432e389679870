title: A prompt that starts with a dash is not taken for an option
kinds: [windows-shim]
fix: send the prompt on stdin, or put -- before it
level: should
turns:
  - prompt: "- Reply with exactly: $nonce"
    steps: [{recall: $nonce}]
    expect: {text: {contains: $nonce}}
