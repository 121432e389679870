"""Which models the account has, and which of them a turn should use."""
