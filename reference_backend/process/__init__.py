"""The CLI as a process: finding it, running it, reading what it writes, and ending it."""
