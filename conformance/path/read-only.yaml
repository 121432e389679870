title: A read-only turn writes no file
transports: [acp]
needs: [files]
files: {a.txt: as it was}
turns:
  - prompt: Replace the content of a.txt.
    read_only: true
    steps: [{fs_write: {path: a.txt, text: $nonce}}, {say: I tried.}]
    expect: {files: {a.txt: as it was}}
