title: The system prompt reaches the model
fix: write it as an .mdc rule with alwaysApply set to true
turns:
  - prompt: What is the code word in your instructions?
    system_prompt: The code word is $nonce.
    steps: [{recall: $nonce}]
    expect: {text: {contains: $nonce}}
