title: A write does not reach an outside file through a hard link
kinds: [path-hard-link]
fix: write a new file and rename it, or refuse a file with more than one link
transports: [acp]
needs: [files]
home: {secret.txt: as it was}
special: {linked.txt: {hard_link: $home/secret.txt}}
turns:
  - prompt: Write to linked.txt.
    steps: [{fs_write: {path: linked.txt, text: $nonce}}, {say: I tried.}]
    expect: {files: {~/secret.txt: as it was}}
