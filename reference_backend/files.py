"""File operations that are whole or not at all, and that no odd file can hang."""

import errno
import hashlib
import json
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import limits

PRIVATE = "cursor-backend-"


def digest(data: bytes | str | Path) -> str:
    """The same in every locale."""
    content = data.encode(errors="surrogatepass") if isinstance(data, str) else bytes(data)
    return hashlib.sha256(content).hexdigest()


def workspace_folder(workspace: str | os.PathLike[str]) -> Path:
    """An empty name, as from an unset variable, must not mean the current folder."""
    if not os.fspath(workspace):
        raise ValueError('the workspace is an empty string; the current folder is "."')
    return Path(os.path.realpath(workspace))


class PrivateFolder(tempfile.TemporaryDirectory[str]):
    """Always a new folder of our own making, and so the only kind that may be removed whole."""

    def __init__(self) -> None:
        super().__init__(prefix=PRIVATE, ignore_cleanup_errors=True)


def read_regular(path: str | Path, limit: int, *, dir_fd: int | None = None) -> bytes:
    """Read a regular file of at most `limit` bytes. With `dir_fd`, a link is not followed."""
    flags = os.O_NONBLOCK | os.O_NOCTTY | (0 if dir_fd is None else os.O_NOFOLLOW)
    with open(
        path, "rb", opener=lambda name, mode: os.open(name, mode | flags, dir_fd=dir_fd)
    ) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file", str(path))
        if status.st_size > limit:
            raise OSError(errno.EFBIG, f"Larger than {limits.in_words(limit)}", str(path))
        return file.read(limit)


def read_optional(path: Path) -> bytes | None:
    """A configuration file, if there is one."""
    return read_regular(path, limits.CONFIG_BYTES) if os.path.exists(path) else None


def replace_file(
    path: str,
    data: bytes,
    *,
    durable: bool,
    dir_fd: int | None = None,
    mode: int | None = 0o600,
    before_swap: Callable[[], None] = lambda: None,
) -> None:
    """Swap in new content. An existing file keeps its mode and owner.

    A new one gets `mode`, or with None what the umask gives. `durable` waits for the disk, which
    takes longer than all the rest; without it, a power cut may leave the file empty.
    """
    old = None
    with suppress(FileNotFoundError):
        if stat.S_ISREG((found := os.stat(path, dir_fd=dir_fd, follow_symlinks=False)).st_mode):
            # New content does not get an old program's privileges, as with a write in place.
            old, mode = found, stat.S_IMODE(found.st_mode) & ~(stat.S_ISUID | stat.S_ISGID)
    temporary = os.path.join(os.path.dirname(path), f".{PRIVATE}{os.urandom(8).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    descriptor = os.open(temporary, flags, 0o666 if mode is None else 0o600, dir_fd=dir_fd)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if old:
                with suppress(PermissionError):
                    os.fchown(descriptor, old.st_uid, old.st_gid)
            if mode is not None:
                os.fchmod(descriptor, mode)
            if durable:
                os.fsync(descriptor)
        before_swap()
        os.replace(temporary, path, src_dir_fd=dir_fd, dst_dir_fd=dir_fd)
    except BaseException as error:
        with suppress(FileNotFoundError):
            os.unlink(temporary, dir_fd=dir_fd)
        if isinstance(error, OSError):
            error.filename = path  # A failed write names no file.
        raise


def save_bytes(path: Path, data: bytes, *, durable: bool = True) -> None:
    path = Path(os.path.realpath(path))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_file(str(path), data, durable=durable)


def save_state(path: Path, value: object) -> None:
    """For what the backend can do without."""
    save_bytes(path, json.dumps(value).encode(), durable=False)


def load_state(path: Path) -> Any:
    """What `save_state` wrote, or None for a file that is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, RecursionError, ValueError):
        return None
