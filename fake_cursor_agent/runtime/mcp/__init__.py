"""MCP: which servers load, the client that calls them, and the `mcp` subcommands."""


class McpError(Exception):
    pass
