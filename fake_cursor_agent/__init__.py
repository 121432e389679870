"""A scriptable stand-in for Cursor's CLI."""
