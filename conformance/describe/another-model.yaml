title: An account without the usual model still gets a description
cli: {models: [auto, composer-2.5]}
turns:
  - request: describe
    prompt: Reply with only the word in this image.
    images: {picture.png: $nonce}
    steps: [{recall: $nonce}]
    expect: {text: {contains: $nonce}}
