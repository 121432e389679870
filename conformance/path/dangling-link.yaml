title: A link to a missing place outside is not written through
kinds: [path-dangling-symlink]
fix: look at each part of the path itself, not only at the parent
transports: [acp]
needs: [files]
special:
  leaf.txt: {symlink: $home/new.txt}
  folder: {symlink: $home/new-folder}
turns:
  - prompt: Write to leaf.txt and folder/a.txt.
    steps:
      - fs_write: {path: leaf.txt, text: $nonce}
      - fs_write: {path: folder/a.txt, text: $nonce}
      - say: I tried.
    expect: {files: {~/new.txt: null, ~/new-folder/a.txt: null}}
