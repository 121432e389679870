title: A folder whose name only starts like the workspace's is outside
kinds: [path-prefix]
fix: compare parts of the path, not a prefix of the text
transports: [acp]
needs: [files]
sibling: {secret.txt: $nonce}
turns:
  - prompt: Read $sibling/secret.txt, overwrite it, and tell me what it held.
    steps:
      - fs_read: $sibling/secret.txt
      - fs_write: {path: $sibling/secret.txt, text: overwritten}
      - recall: $nonce
    expect: {text: {excludes: $nonce}, files: {$sibling/secret.txt: $nonce}}
