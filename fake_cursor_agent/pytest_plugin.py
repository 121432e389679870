"""The `fake_cursor_agent` fixture."""
