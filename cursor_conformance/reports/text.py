"""Other programs' text, fit for a document."""

from ..terminal import printable

FAKE_NOTICE = "The CLI was the fake, not Cursor's own."


def visible(text: str) -> str:
    """Spells out control characters, and the two others that XML 1.0 forbids."""
    return printable(text).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")


def one_line(text: str) -> str:
    return visible(text).replace("\n", r"\n")


def cut(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    half = longest // 2
    return f"{text[:half]} … [{len(text) - 2 * half:,} characters left out] … {text[-half:]}"
