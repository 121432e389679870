"""What `describe` asks, of whom, and within what bounds."""

from .. import limits

MODEL = "gemini-3.5-flash"
PROMPT = "Describe what the attached images show."
SECONDS = 120.0
REPLY_CHARACTERS = limits.MIB
SCHEMA_BYTES = limits.MIB
