"""The tool bridge: the caller's MCP servers and functions, for the length of one turn."""
