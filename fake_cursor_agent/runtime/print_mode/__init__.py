"""`cursor-agent -p`."""
