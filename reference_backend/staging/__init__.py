"""Files that are in the workspace for the length of a turn, and leave no trace."""
