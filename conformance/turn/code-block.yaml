title: Line breaks and indentation in a reply are kept
turns:
  - prompt: Write a Python function named f that returns "$nonce", indented by four spaces.
    steps: [{say: "```python\ndef f():\n    return \"$nonce\"\n```"}]
    expect: {text: {contains: "    return \"$nonce\""}}
