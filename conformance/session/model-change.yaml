title: A chat keeps its memory when the model changes
needs: [resume]
turns:
  - prompt: "Remember the code word $nonce. Reply with exactly: noted"
    model: auto
    steps: [{say: noted}]
  - prompt: What was the code word?
    model: gpt-5.2
    steps: [{recall: $nonce}]
    expect: {text: {contains: $nonce}, ran: {model: gpt-5.2}}
