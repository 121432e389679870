import sys

import anyio

from ..turn.transports import TRANSPORTS
from .server import serve


def main() -> None:
    for transport in TRANSPORTS:
        if sys.argv[1:] == [transport]:
            anyio.run(serve, transport)
            return
    print(f"usage: python -m reference_backend.driver {'|'.join(TRANSPORTS)}", file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    main()
