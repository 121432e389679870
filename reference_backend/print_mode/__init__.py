"""The transport that runs `cursor-agent -p` once for each turn."""
