"""The entry point of the installed executables, which sends a command line to its subcommand."""

import os
import sys

from . import Stop, Unsupported
from .cli import Cli
from .options import IDENTIFY_FLAG, UsageError, find_command, parse

IDENTIFY_ANSWER = "This is the fake of cursor-conformance."


def main(launcher: str) -> None:
    try:
        cli = Cli(launcher)
    except (OSError, ValueError, Unsupported) as error:
        broken = Unsupported(f"its folder is not whole; install again: {error}")
        print(error if isinstance(error, Unsupported) else broken, file=sys.stderr)
        sys.exit(2)

    def run() -> None:
        cli.log.start(cli.name, sys.argv[1:])
        cli.process.catch_signals(cli.message("interrupted"))
        _dispatch(cli, sys.argv[1:])
        raise Stop(code=0)

    cli.process.guard(run)


def _dispatch(cli: Cli, argv: list[str]) -> None:
    if IDENTIFY_FLAG in argv:
        cli.process.out(IDENTIFY_ANSWER)
        return
    cli.read_script()
    for flag in cli.script.get("lacks_flags", ()):
        cli.profile["options"].pop(flag, None)
    cli.profile["version"] = cli.script.get("says_version", cli.profile["version"])
    if cli.script.get("hides_environment"):
        cli.process.hide_from_others()
    if cli.script.get("keychain") == "locked":
        raise cli.refusal("keychain-locked")
    try:
        arguments = parse(argv, cli.profile)
    except UsageError as error:
        raise cli.refusal(error.key, **error.values) from None
    command = arguments.command
    if (failure := cli.script.get("failing_commands", {}).get(command)) is not None:
        cli.log.write("fault", step="failing_commands")
        raise Stop(failure)
    if "--version" in arguments.options:
        cli.process.out(cli.profile["version"])
    elif arguments.wants_help or command == "help":
        from .help import help_text

        if command == "help":
            command = find_command("".join(arguments.operands[:1]), cli.profile["commands"])
        cli.process.out(help_text(cli.profile, command))
    elif command in (None, "agent") and "--list-models" not in arguments.options:
        from .print_mode.run import run_print

        run_print(cli, arguments)
    elif command == "acp":
        from .acp.agent import Agent

        Agent(cli, arguments.options).serve()
    elif command == "mcp":
        from .mcp.commands import run_mcp

        run_mcp(cli, arguments.options, arguments.operands)
    elif command in ("ls", "resume") and not os.isatty(0):
        raise cli.refusal("no-terminal")
    else:
        from .commands import COMMANDS

        command = "models" if command in (None, "agent") else command
        if command not in COMMANDS:
            raise Unsupported(f"the '{command}' command is not simulated")
        COMMANDS[command](cli, arguments.options)
