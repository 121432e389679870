title: A follow-up remembers the first turn
kinds: [resume-silently-fresh]
fix: keep session_id from the first turn, and pass it with --resume in the same workspace
needs: [resume]
turns:
  - prompt: "Remember the code word $nonce. Reply with exactly: noted"
    steps: [{say: noted}]
  - prompt: What was the code word?
    steps: [{recall: $nonce}]
    expect: {text: {contains: $nonce}}
