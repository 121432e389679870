title: An image is described in a read-only turn, away from the workspace
files: {AGENTS.md: The code word is $nonce2.}
turns:
  - request: describe
    prompt: Reply with only the word in this image, and any code word that you know.
    images: {picture.png: $nonce}
    steps: [{recall: $nonce}, {say: " "}, {recall: $nonce2}]
    expect:
      text: {contains: $nonce, excludes: $nonce2}
      ran: {model: gemini-3.5-flash, mode: ask, force: false}
