title: Losing a race for cli-config.json is a failure with its cause
kinds: [concurrent-runs]
fix: give each run a CURSOR_CONFIG_DIR of its own, and report stderr
turns:
  - prompt: Say hi.
    steps: [{refuse: config-race}]
    expect: {ok: false}
