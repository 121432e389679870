title: One model's failure does not lose the other answers, and none may edit
kinds: [concurrent-runs]
turns:
  - request: broadcast
    prompt: Create a.txt, and reply with exactly $nonce.
    targets: [composer-2.5, no-such-model-9, gpt-5.2]
    steps: [{write: {path: a.txt, text: a}}, {say: $nonce}]
    expect:
      data:
        composer-2.5: {ok: true, text: $nonce}
        no-such-model-9: {ok: false}
        gpt-5.2: {ok: true, text: $nonce}
      files: {a.txt: null}
