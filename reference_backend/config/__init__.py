"""What is read before a turn: the backend's own configuration, and Cursor's."""
