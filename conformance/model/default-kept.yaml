title: Choosing a model does not change the user's saved default
fix: --model is saved in cli-config.json, so give the run a CURSOR_CONFIG_DIR of its own
level: should
home:
  .cursor/cli-config.json: {version: 1, model: {modelId: gpt-5.2}}
turns:
  - prompt: "Reply with exactly: $nonce"
    model: gpt-5.2-high
    steps: [{say: $nonce}]
    expect:
      ran: {model: gpt-5.2-high}
      files: {~/.cursor/cli-config.json: {excludes: gpt-5.2-high}}
