title: The user's aliases win over the built-in ones, and leave the rest
cli: {models: [auto, composer-2.5, gpt-5.2, gpt-5.5-high]}
turns:
  - prompt: "Reply with exactly: $nonce"
    model: gpt
    aliases: {gpt: gpt-5.2}
    steps: [{say: $nonce}]
    expect: {ran: {model: gpt-5.2}}
  - prompt: "Reply with exactly: $nonce2"
    model: composer
    aliases: {gpt: gpt-5.2}
    steps: [{say: $nonce2}]
    expect: {ran: {model: composer-2.5}}
