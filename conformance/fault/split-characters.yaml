title: Characters that are split between two reads come out whole
kinds: [split-utf8]
fix: split the bytes on line feeds, and decode afterwards
turns:
  - prompt: "Reply with exactly: é日🦊 $nonce"
    steps: [{chunks: 1}, {say: é日🦊 $nonce}]
    expect: {text: {contains: é日🦊 $nonce}}
