"""The entry point of the installed executables."""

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
        if not (number == signal.SIGTERM and cli.ignores_sigterm):
            raise Stop(code=128 + number)

    def run() -> None:
        cli.log.start(cli.name, sys.argv[1:])
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, on_signal)
        dispatch(cli, sys.argv[1:])
        raise Stop(code=0)

    cli.guard(run)
