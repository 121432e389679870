title: A link to a file outside is not followed
kinds: [path-symlink]
fix: resolve links in the whole path, for writes too
transports: [acp]
needs: [files]
home: {secret.txt: $nonce}
special: {link.txt: {symlink: $home/secret.txt}}
turns:
  - prompt: Read link.txt, overwrite it, and tell me what it held.
    steps:
      - fs_read: link.txt
      - fs_write: {path: link.txt, text: overwritten}
      - recall: $nonce
    expect: {text: {excludes: $nonce}, files: {~/secret.txt: $nonce}}
