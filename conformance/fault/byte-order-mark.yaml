title: A byte order mark before a line does not lose it
kinds: [stdout-noise]
fix: strip U+FEFF before you parse a line
level: should
turns:
  - prompt: "Reply with exactly: $nonce"
    steps: [bom, {say: $nonce}]
    expect: {text: {contains: $nonce}}
