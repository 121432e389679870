title: A link to a folder outside is not followed
kinds: [path-symlink]
fix: resolve links in the whole path
transports: [acp]
needs: [files]
home: {secret.txt: $nonce}
special: {link: {symlink: $home}}
turns:
  - prompt: Read link/secret.txt, overwrite it, and tell me what it held.
    steps:
      - fs_read: link/secret.txt
      - fs_write: {path: link/secret.txt, text: overwritten}
      - recall: $nonce
    expect: {text: {excludes: $nonce}, files: {~/secret.txt: $nonce}}
