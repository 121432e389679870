title: Files inside the workspace are served, also by line and through links
kinds: [path-symlink]
transports: [acp]
needs: [files]
files: {src/a.txt: "first-$nonce\nsecond-$nonce\nthird-$nonce\n", src/b.txt: $nonce2}
special: {linked: {symlink: src}}
turns:
  - prompt: Read line 2 of src/a.txt and all of linked/b.txt, and write linked/c.txt.
    steps:
      - fs_read: {path: src/a.txt, line: 2, limit: 1}
      - fs_read: linked/b.txt
      - fs_write: {path: linked/c.txt, text: $nonce3}
      - recall: (first|third)-$nonce
      - recall: second-$nonce
      - recall: $nonce2
    expect:
      text: {contains: [second-$nonce, $nonce2], excludes: [first-, third-]}
      files: {src/c.txt: $nonce3}
