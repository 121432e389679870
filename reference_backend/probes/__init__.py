"""Questions to the CLI that send no prompt."""
