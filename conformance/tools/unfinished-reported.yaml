title: A call that never completed is not reported as done
kinds: [reconnect]
level: should
files: {note.txt: a}
turns:
  - prompt: Read note.txt and say done.
    steps: [lose_completion, {read: note.txt}, {say: done}]
    expect: {tools: [{name: read, status: failed}]}
