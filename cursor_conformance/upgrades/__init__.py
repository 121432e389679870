"""Records a CLI as a profile, and tells whether a new one breaks what the old one offered."""
