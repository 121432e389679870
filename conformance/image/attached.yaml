title: The model sees an attached image
fix: keep the file in place for the whole turn, and name its path in the prompt
turns:
  - prompt: Reply with only the word in this image.
    images: {picture.png: $nonce}
    steps: [{recall: $nonce}]
    expect: {text: {contains: $nonce}}
