"""`cursor-agent acp`."""
