import sys

import anyio

from ..choices import TRANSPORTS, TransportName
from ..collector import collect_seldom
from ..errors import TurnError


def main(transport: TransportName) -> None:
    collect_seldom()
    from .server import Driver

    try:
        anyio.run(lambda: Driver(transport).serve())
    except TurnError as error:
        sys.exit(error.message)


if __name__ == "__main__":
    for name in TRANSPORTS:
        if sys.argv[1:] == [name]:
            main(name)
            sys.exit()
    print(f"usage: python -m reference_backend.driver {'|'.join(TRANSPORTS)}", file=sys.stderr)
    sys.exit(2)
