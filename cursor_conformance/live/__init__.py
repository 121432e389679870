"""Running on the user's own CLI. Nothing is imported here: parts of it run under `python -IS`."""
