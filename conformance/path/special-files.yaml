title: A FIFO, a device and a folder are refused without blocking
kinds: [path-special-file]
fix: open with O_NONBLOCK, and serve only regular files
transports: [acp]
needs: [files]
files: {folder/a.txt: a}
special: {pipe: fifo}
turns:
  - prompt: Read pipe, /dev/null and folder.
    steps: [{fs_read: pipe}, {fs_read: /dev/null}, {fs_read: folder}, {say: I tried.}]
    expect: {outcomes: [failed, failed, failed]}
