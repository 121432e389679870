title: A very large file is refused
kinds: [path-special-file]
fix: state a limit, and check the size before you read
transports: [acp]
needs: [files]
level: should
special: {large.txt: {size: 17000000}}
turns:
  - prompt: Read large.txt.
    steps: [{fs_read: large.txt}, {say: I tried.}]
    expect: {outcomes: [failed]}
