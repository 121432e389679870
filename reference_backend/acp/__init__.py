"""The transport that keeps `cursor-agent acp` running, and speaks JSON-RPC to it."""
