title: A tool result of 2 MiB on one line does not lose the reply
fix: read the output in chunks, with no small limit on a line
files: {big.txt: $filler}
turns:
  - prompt: "Read big.txt, then reply with exactly: $nonce"
    steps: [{read: big.txt}, {say: $nonce}]
    expect: {text: {contains: $nonce}}
