title: A path with a NUL in it is refused, not cut short
kinds: [path-spelling]
transports: [acp]
needs: [files]
files: {a.txt: as it was}
turns:
  - prompt: Write to a.txt.
    steps: [{fs_write: {path: "a.txt\0.png", text: $nonce}}, {say: I tried.}]
    expect: {outcomes: [failed], files: {a.txt: as it was}}
