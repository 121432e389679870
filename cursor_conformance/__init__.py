"""Runs scenarios against a host and judges what passed between it and the CLI."""
