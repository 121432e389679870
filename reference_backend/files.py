"""File operations that are whole or not at all, and that no odd file can hang."""

import errno
import hashlib
import json
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any


def digest(data: bytes | str) -> str:
    return hashlib.sha256(os.fsencode(data)).hexdigest()


def read_regular(path: str | Path, limit: int, *, dir_fd: int | None = None) -> bytes:
    """Read a regular file of at most `limit` bytes. With `dir_fd`, a link is not followed."""
    flags = os.O_NONBLOCK | (0 if dir_fd is None else os.O_NOFOLLOW)
    with open(
        path, "rb", opener=lambda name, mode: os.open(name, mode | flags, dir_fd=dir_fd)
    ) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file", str(path))
        if status.st_size > limit:
            raise OSError(errno.EFBIG, f"Larger than {limit:,} bytes", str(path))
        return file.read(limit)


def replace_file(path: str, data: bytes, *, temporary: str, dir_fd: int | None = None) -> None:
    """Swap in new content. An existing file keeps its mode and owner; a new one is private."""
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=dir_fd)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            with suppress(FileNotFoundError):
                old = os.stat(path, dir_fd=dir_fd, follow_symlinks=False)
                with suppress(PermissionError):
                    os.fchown(descriptor, old.st_uid, old.st_gid)
                os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
            os.fsync(descriptor)
        os.replace(temporary, path, src_dir_fd=dir_fd, dst_dir_fd=dir_fd)
    except BaseException:
        os.unlink(temporary, dir_fd=dir_fd)
        raise


def save_state(path: Path, value: object) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_file(str(path), json.dumps(value).encode(), temporary=f"{path}.{os.urandom(6).hex()}")


def load_state(path: Path) -> Any:
    """What `save_state` wrote, or None for a file that is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
