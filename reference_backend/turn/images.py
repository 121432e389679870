"""The images of a turn. In print mode the CLI can only read them from the workspace."""

import os
from collections.abc import Sequence
from pathlib import Path

from .. import limits
from ..errors import invalid
from ..files import digest, read_regular

MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}


def load_images(paths: Sequence[str | os.PathLike[str]]) -> dict[str, bytes]:
    """Each image's content, by the path at which it is to be staged."""
    images = {}
    for path in map(Path, paths):
        suffix = path.suffix.lower()
        if suffix not in MEDIA_TYPES:
            raise invalid(f"the image {path} must end in one of {', '.join(MEDIA_TYPES)}")
        try:
            content = read_regular(path, limits.IMAGE_BYTES)
        except (OSError, ValueError) as error:
            raise invalid(f"cannot attach an image: {error}") from None
        if not content:
            raise invalid(f"the image {path} is empty")
        # The caller's own name might hold a space, which would end an @path early.
        images[f".cursor/cursor-backend-{digest(content)[:16]}{suffix}"] = content
    return images
