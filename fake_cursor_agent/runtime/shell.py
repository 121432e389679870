"""Splits a shell command line far enough to apply rules to it. No I/O."""

from .quick import re

TOKEN = r"""&&|\|\||\d*[<>]+&?|[;|&\n]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;|&<>])+"""
SEPARATORS = ("&&", "||", ";", "|", "&", "\n")


class CommandLine:
    def __init__(self, text: str) -> None:
        self.redirects: list[str] = []
        self.has_substitution = "$(" in text or "`" in text
        commands: list[list[str]] = [[]]
        tokens = iter(re.findall(TOKEN, text))
        for token in tokens:
            if token in SEPARATORS:
                commands.append([])
            elif re.fullmatch(r"\d*[<>]+&?", token):
                self.redirects.append(token + next(tokens, ""))
            else:
                commands[-1].append(token)
        self.commands = [words for words in commands if words]
