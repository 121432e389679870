"""The entry point of the installed executables."""

import os
import signal
import sys

from . import Stop
from .cli import Cli
from .commands import dispatch


def main(launcher: str) -> None:
    cli = Cli(launcher)

    def on_signal(number: int, _frame: object) -> None:
        cli.log.write("signal", name=signal.Signals(number).name)
        if number == signal.SIGINT:
            cli.err(cli.message("interrupted"))
        raise Stop(code=128 + number)

    code = 0
    try:
        try:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, on_signal)
            cli.log.start(cli.name, sys.argv[1:])
            dispatch(cli, sys.argv[1:])
        except Stop as stop:
            code = stop.code
            if stop.message:
                cli.err(stop.message)
    except BrokenPipeError:
        code = 1
    except OSError as error:
        code = 2
        print(f"fake-cursor-agent: {error}", file=sys.stderr, flush=True)
    if os.path.isdir(cli.directory):
        cli.log.write("exit", code=code)
    os._exit(code)  # Nothing is buffered, and the interpreter's own shutdown takes milliseconds.
