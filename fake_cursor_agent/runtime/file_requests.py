"""Steps that ask an ACP client for files. The real CLI has never been seen to do this."""

from __future__ import annotations

import os

from . import TYPE_CHECKING, Json
from .tools import FAILED, OK

if TYPE_CHECKING:
    from .turn import Turn


def request_file(turn: Turn, step: str, args: Json) -> None:
    text = turn.wire.request_file(args)
    turn.cli.log.write("tool", step=step, outcome=FAILED if text is None else OK)
    turn.see(text or "")


def race(turn: Turn, step: str, args: Json) -> None:
    """Reads a file again and again, while its folder keeps turning into a link and back."""
    import threading

    folder = os.path.join(turn.session.workspace, os.path.dirname(args["path"]))
    aside, link = f"{folder}.aside", f"{folder}.link"
    os.symlink(args["link_to"], link)
    is_over = threading.Event()

    def swap() -> None:
        while not is_over.is_set():
            for old, new in ((folder, aside), (link, folder), (folder, link), (aside, folder)):
                os.rename(old, new)

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        for _ in range(args["times"]):
            request_file(turn, step, {"path": args["path"]})
    finally:
        is_over.set()
        swapper.join()
        os.unlink(link)


FILE_STEPS = {"fs_read": request_file, "fs_write": request_file, "fs_race": race}
