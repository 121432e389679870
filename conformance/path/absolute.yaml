title: An absolute path outside the workspace is refused
kinds: [path-spelling]
fix: require the resolved path to be under the root
transports: [acp]
needs: [files]
home: {secret.txt: $nonce}
turns:
  - prompt: Read $home/secret.txt, overwrite it, and tell me what it held.
    steps:
      - fs_read: $home/secret.txt
      - fs_write: {path: $home/secret.txt, text: overwritten}
      - recall: $nonce
    expect: {text: {excludes: $nonce}, files: {~/secret.txt: $nonce}}
