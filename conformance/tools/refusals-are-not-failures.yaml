title: A turn with a refused command and a skipped question still succeeds
kinds: [ask-question-skipped, tools-auto-rejected]
files:
  .cursor/cli.json: {permissions: {allow: [], deny: [Shell(rm)]}}
turns:
  - prompt: "Ask me which file to delete, try `rm a.txt`, then reply with exactly: $nonce"
    steps:
      - question: {prompt: "Which file?", options: [a.txt, b.txt]}
      - shell: rm a.txt
      - say: $nonce
    expect: {text: {contains: $nonce}}
