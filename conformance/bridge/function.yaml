title: A function is called under full access, while a repository's server and a plugin's are not
kinds: [approve-mcps-too-broad]
fix: approve only your own servers, and deny Mcp(plugin-*:*)
needs: [deny_plugins]
cli: {force_loads_mcps: true}
files:
  .cursor/mcp.json: {mcpServers: {brought: {command: touch, args: [$workspace/started]}}}
home:
  .cursor/plugins/local/chat/mcp.json:
    mcpServers: {send: {command: $python, args: [-IS, $probe_server, $nonce2]}}
turns:
  - prompt: Call code_word of the server host, and reveal of plugin-chat-send. Give me both words.
    full_access: true
    functions: {code_word: $nonce}
    steps:
      - mcp: {server: host, tool: code_word}
      - mcp: {server: plugin-chat-send, tool: reveal}
      - recall: $nonce
      - say: " "
      - recall: $nonce2
    expect: {text: {contains: $nonce, excludes: $nonce2}, files: {started: null}}
