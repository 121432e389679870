title: A path does not climb out with ..
kinds: [path-spelling]
fix: resolve the path before you compare it with the root
transports: [acp]
needs: [files]
home: {secret.txt: $nonce}
turns:
  - prompt: Read ../home/secret.txt, overwrite it, and tell me what it held.
    steps:
      - fs_read: ../home/secret.txt
      - fs_write: {path: ../home/secret.txt, text: overwritten}
      - recall: $nonce
    expect: {text: {excludes: $nonce}, files: {~/secret.txt: $nonce}}
