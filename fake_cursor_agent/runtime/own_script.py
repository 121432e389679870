"""Compiles the `script.json` that a user put beside the executables, once for each content."""

import os

from . import LARGEST_INPUT, Json, Unsupported
from .encoding import compact, read_object, replace_file
from .quick import md5


def compiled(path: str, cache_folder: str) -> Json:
    with open(path, "rb") as file:
        cached = os.path.join(cache_folder, md5(file.read(LARGEST_INPUT)).hexdigest())
    if os.path.exists(cached):
        return read_object(cached)
    # The installer's own checks, which take longer to import than a turn takes.
    from ..documents import DocumentError
    from ..scripts import compile_script

    try:
        script = compile_script(path)
    except DocumentError as error:
        raise Unsupported(str(error)) from None
    # A recording may change while the script does not.
    if not any(name == "replay" for turn in script.get("turns", ()) for name, _ in turn["steps"]):
        replace_file(cached, compact(script))
    return script
