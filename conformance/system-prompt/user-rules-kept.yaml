title: The user's own rules apply beside the system prompt
fix: add a rule file of your own, and leave the user's alone
files:
  AGENTS.md: The first code word is $nonce.
  .cursor/rules/team.mdc: |
    ---
    alwaysApply: true
    ---
    The second code word is $nonce2.
turns:
  - prompt: Reply with the three code words in your instructions.
    system_prompt: The third code word is $nonce3.
    steps: [{recall: $nonce}, {say: " "}, {recall: $nonce2}, {say: " "}, {recall: $nonce3}]
    expect: {text: {contains: [$nonce, $nonce2, $nonce3]}}
