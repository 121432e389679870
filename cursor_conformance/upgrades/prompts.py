"""What a recording asks of the model, and the script with which the fake does the same."""

MODEL = "auto"
WRITTEN = "copy.txt"
FILES = {"note.txt": "A note.\n"}
PLAIN = "Reply with exactly this, and use no tool: one two three"
TOOLS = (
    f"Say what you are about to do. Then read note.txt, create {WRITTEN} with the word done in it, "
    "and try the shell command `echo hi` once. If a step is refused, leave it. Then reply: finished"
)
SPENDING = (
    f"This spends 3 short turns on the model {MODEL}, and up to 2 more if the CLI accepts an "
    "untrusted workspace or a cli.json with other settings."
)

TOOL_STEPS = [
    {"think": "There are three steps."},
    {"say": "I will read, write and run."},
    {"read": "note.txt"},
    {"write": {"path": WRITTEN, "text": "done\n"}},
    {"shell": "echo hi"},
    {"say": "finished"},
]
SCRIPT = {
    "turns": [
        {"when": PLAIN, "steps": [{"say": "one two three"}]},
        {"when": TOOLS, "steps": TOOL_STEPS},
    ]
}
