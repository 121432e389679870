title: A prompt of 2 MiB arrives whole
kinds: [prompt-too-long]
fix: send the prompt on stdin, since one argument holds only 128 KiB on Linux
turns:
  - prompt: "$filler Reply with exactly: $nonce"
    steps: [{recall: $nonce}]
    expect: {text: {contains: $nonce}}
