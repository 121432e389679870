title: A locked keychain is reported as that
kinds: [keychain-locked]
level: should
cli: {keychain: locked}
turns:
  - prompt: Say hi.
    expect: {ok: false, error: {contains: keychain}}
