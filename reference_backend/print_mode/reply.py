"""The reply, put together so that nothing is said twice.

A reply is made of segments, with tool calls between them. The CLI sends each segment whole, and
with partial output it first sends it as deltas. The result event repeats them all once more,
glued together. Each method here returns the text that is new.
"""

SEPARATOR = "\n\n"


class Reply:
    def __init__(self) -> None:
        self._shown: list[str] = []  # What the caller got, separators included.
        self._said: list[str] = []  # The same without separators.
        self._segments: list[str] = []  # As the CLI sent them whole.
        self._pending: list[str] = []  # Deltas that no whole segment has repeated yet.
        self._pending_length = 0
        self._held = ""
        self._at_boundary = False

    def delta(self, text: str) -> str:
        released, self._held = self._held, ""
        # A repeat has been reported to look like a delta. What comes next tells which it was.
        if not released and len(text) == self._pending_length and text == "".join(self._pending):
            self._held = text
            return ""
        text = released + text
        self._pending.append(text)
        self._pending_length += len(text)
        return self._show(text)

    def segment(self, text: str) -> str:
        streamed = "".join(self._pending)
        new = self._show(text[len(streamed) :]) if text.startswith(streamed) else ""
        self._segments.append(text)
        self._pending, self._pending_length, self._held = [], 0, ""
        self._at_boundary = True
        return new

    def tool_call(self) -> None:
        if self._held:
            self.segment(self._held)
        self._at_boundary = True

    def finish(self, glued: str) -> tuple[str, str]:
        """The text that is new, and the whole reply."""
        said = "".join(self._said)
        if glued.startswith(said):
            new = self._show(glued[len(said) :])
            return new, "".join(self._shown)
        # Deltas were lost or sent twice, or the result is not the whole reply.
        segments = [text for text in (*self._segments, "".join(self._pending)) if text]
        return "", SEPARATOR.join(segments) if glued in "".join(segments) else glued

    def _show(self, text: str) -> str:
        if not text:
            return ""
        shown = SEPARATOR + text if self._at_boundary and self._said else text
        self._at_boundary = False
        self._said.append(text)
        self._shown.append(shown)
        return shown
