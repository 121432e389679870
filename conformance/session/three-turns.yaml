title: A third turn remembers both earlier ones, and repeats neither reply
needs: [resume]
turns:
  - prompt: "The first code word is $nonce. Reply with exactly: first one noted"
    steps: [{say: first one noted}]
  - prompt: "The second code word is $nonce2. Reply with exactly: second one noted"
    steps: [{say: second one noted}]
    expect: {text: {excludes: first one noted}}
  - prompt: Reply with only the two code words.
    steps: [{recall: $nonce}, {say: " "}, {recall: $nonce2}]
    expect: {text: {contains: [$nonce, $nonce2], excludes: one noted}}
