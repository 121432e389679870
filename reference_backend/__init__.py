"""Drives Cursor's CLI."""
