title: An image can be attached to a resumed chat
needs: [resume]
turns:
  - prompt: "Remember the code word $nonce. Reply with exactly: noted"
    steps: [{say: noted}]
  - prompt: Reply with the code word, and then the word in this image.
    images: {picture.png: $nonce2}
    steps: [{recall: $nonce}, {say: " "}, {recall: $nonce2}]
    expect: {text: {contains: [$nonce, $nonce2]}}
