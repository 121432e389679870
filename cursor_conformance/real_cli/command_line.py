"""What a host's command line would make the real CLI do, and whether it may. No I/O."""

import re
from typing import Any

from fake_cursor_agent.call_interface import Arguments, Stop, UsageError, parse, parse_leniently

# Any other could change the user's login or install, or take turns that are not counted.
COMMANDS = ("agent", "acp", "models", "status", "about", "create-chat", "mcp", "help")
# These send the credential elsewhere, or run a repository's setup scripts.
FLAGS = {"--endpoint": "-e", "--header": "-H", "--worktree": "-w"}


def refusal(reason: str) -> Stop:
    return Stop(f"cursor-conformance: {reason}", 2)


def read_command_line(argv: list[str], profile: dict[str, Any]) -> tuple[list[str], Arguments]:
    """Gives the words to pass on, and what they mean. For a turn, the command is `agent`."""
    flags = argv[: argv.index("--")] if "--" in argv else argv
    is_doubtful = any(_is_unknown(word, profile) for word in flags)
    if is_doubtful:
        argv = _with_command_first(argv, profile)
    arguments = parse_leniently(argv, profile)
    command, options = arguments.command, arguments.options
    if command not in (None, *COMMANDS):
        raise _not_allowed(str(command))
    if command == "mcp" and "login" in argv:
        raise _not_allowed("mcp login")
    for flag, short in FLAGS.items():
        spelled = rf"{flag}(=.*)?|-\w*{short[1]}\S*"
        if flag in options or (is_doubtful and any(re.fullmatch(spelled, w) for w in argv)):
            raise _not_allowed(flag)
    first = next(iter(arguments.operands), "")
    if command is None and "--print" not in options and re.fullmatch("[a-z][a-z-]*", first):
        raise _not_allowed(first)  # It may be a command of a newer CLI.
    # An unknown flag may take `--help` as its value.
    arguments.command = "help" if only_asks(arguments) and not is_doubtful else command or "agent"
    return argv, arguments


def only_asks(arguments: Arguments) -> bool:
    return arguments.wants_help or bool({"--version", "--list-models"} & arguments.options.keys())


def _not_allowed(what: str) -> Stop:
    return refusal(f"a live run does not allow `{what}`")


def _is_unknown(word: str, profile: dict[str, Any]) -> bool:
    try:
        parse([word, "value"] if word.startswith("-") else [], profile)
    except UsageError as error:
        return error.key == "unknown-option"
    return False


def _with_command_first(argv: list[str], profile: dict[str, Any]) -> list[str]:
    """An unknown flag may or may not take a value, so any word could be the command.

    Once it stands first, the CLI cannot read the line in another way than we do.
    """
    commands = {word: parse_leniently([word], profile).command for word in argv}
    named = [word for word in argv if commands[word]]
    if not named:
        return argv
    if barred := [word for word in named if commands[word] not in COMMANDS]:
        raise _not_allowed(barred[0])
    if argv[0] != named[0] and "--print" in parse_leniently(argv, profile).options:
        raise refusal(f"with an unknown flag, `{named[0]}` could be a command or a value")
    place = argv.index(named[0])
    return [named[0], *argv[:place], *argv[place + 1 :]]
