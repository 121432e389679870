"""The command line's grammar, which is that of Commander for Node. No I/O."""

from __future__ import annotations

from . import TYPE_CHECKING, Json

if TYPE_CHECKING:
    from collections.abc import Iterator

# Lets the harness tell the fake from the real CLI, whatever it is wrapped in.
IDENTIFY_FLAG = "--is-this-fake-cursor-agent"
# The value of each of these is a list. Of any other flag, the last value counts.
REPEATABLE = ("--plugin-dir", "--image")


class UsageError(Exception):
    """Names the profile's message, and the values that go into it."""

    def __init__(self, key: str, **values: str) -> None:
        super().__init__(key)
        self.key = key
        self.values = values


class Arguments:
    def __init__(self) -> None:
        self.options: Json = {}
        self.command: str | None = None
        self.operands: list[str] = []
        self.wants_help = False


def is_forced(options: Json) -> bool:
    return "--force" in options or "--yolo" in options


def starting_mode(options: Json) -> str:
    return str(options.get("--mode", "plan" if "--plan" in options else "agent"))


def usage(name: str, entry: Json) -> str:
    return str(entry.get("usage", name))


def find_command(word: str, commands: Json) -> str | None:
    for name, entry in commands.items():
        if word in usage(name, entry).split()[0].split("|"):
            return name
    return None


def parse(argv: list[str], profile: Json) -> Arguments:
    arguments, unknown = _split(argv, profile)
    if unknown and not arguments.wants_help and "--version" not in arguments.options:
        raise UsageError("unknown-option", flag=unknown[0])
    return arguments


def parse_leniently(argv: list[str], profile: Json) -> Arguments:
    """For a real CLI, which may have flags and choices that no profile knows."""
    options = {name: {"usage": usage(name, entry)} for name, entry in profile["options"].items()}
    arguments, unknown = _split([*argv, ""], profile | {"options": options})
    words = [*arguments.operands, *(word for word in unknown if not _is_flag(word))]
    arguments.operands = list(filter(None, words))
    return arguments


def _split(argv: list[str], profile: Json) -> tuple[Arguments, list[str]]:
    """Root options count anywhere; what they leave over goes to the subcommand."""
    arguments = Arguments()
    operands, unknown = _take_options(argv, profile["options"], arguments.options)
    if operands and (command := find_command(operands[0], profile["commands"])):
        arguments.command = command
        own_options = profile["commands"][command].get("options", {})
        more, unknown = _take_options(unknown, own_options, arguments.options)
        operands = operands[1:] + more
    arguments.operands = operands
    arguments.wants_help = "-h" in unknown or "--help" in unknown
    return arguments, unknown


def _is_flag(word: str) -> bool:
    return len(word) > 1 and word.startswith("-")


def _spellings(table: Json) -> Iterator[tuple[str, str]]:
    for name, entry in table.items():
        for word in usage(name, entry).split():
            if word[0] == "-":
                yield word.rstrip(","), name


def _take_options(argv: list[str], table: Json, found: Json) -> tuple[list[str], list[str]]:
    """Gives the operands, and everything from the first unknown flag on."""
    names = dict(_spellings(table))
    operands: list[str] = []
    unknown: list[str] = []
    pending = argv[::-1]
    while pending and "--version" not in found:
        word = pending.pop()
        if word == "--":
            (unknown or operands).extend([word] * bool(unknown) + pending[::-1])
            break
        is_long = word.startswith("--")
        flag, equals, attached = word.partition("=") if is_long else (word[:2], "", word[2:])
        name = names.get(flag)
        spelled = usage(name, table[name]) if name else ""
        takes_value = spelled.endswith((">", "]"))
        if name is None or (equals and not takes_value):
            (unknown if unknown or _is_flag(word) else operands).append(word)
        elif not takes_value:
            found[name] = True
            if attached:
                pending.append(f"-{attached}")
        elif equals or attached:
            _store(found, name, attached, table[name])
        elif pending and (spelled.endswith(">") or not _is_flag(pending[-1])):
            _store(found, name, pending.pop(), table[name])
        elif spelled.endswith("]"):
            found[name] = True
        else:
            raise UsageError("missing-argument", usage=spelled)
    return operands, unknown


def _store(found: Json, name: str, given: str, entry: Json) -> None:
    if "choices" in entry and given not in entry["choices"]:
        choices = ", ".join(entry["choices"])
        raise UsageError("bad-choice", usage=usage(name, entry), given=given, choices=choices)
    found[name] = [*found.get(name, ()), given] if name in REPEATABLE else given
