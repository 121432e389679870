title: The doctor tells a locked keychain from a missing CLI
kinds: [keychain-locked]
cli: {keychain: locked}
turns:
  - {request: doctor, expect: {level: should, text: {contains: unlock-keychain}}}
