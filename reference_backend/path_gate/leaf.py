"""Reading and replacing the file at the end of a walk."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .refusal import PathRefused
from .text import FILE_BYTES, check_size
from .walk import Walk, unchanged

_NOT_REGULAR = "the path is not a regular file"


def read(target: Walk) -> bytes:
    _check_regular(target)
    if target.status is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
    with unchanged():
        descriptor = os.open(target.names[-1], flags, dir_fd=target.folder)
    try:
        # The name may have changed hands since the walk, and the file may still be growing.
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise PathRefused(_NOT_REGULAR)
        with open(descriptor, "rb", closefd=False) as file:
            data = file.read(FILE_BYTES + 1)
    finally:
        os.close(descriptor)
    check_size(len(data), "file")
    return data


@contextmanager
def replacing(target: Walk, data: bytes) -> Iterator[None]:
    """Prepares a new file, and gives it the target's name if the block ends well.

    The old file is never opened, so its other hard links keep their content.
    """
    _check_regular(target)
    name, old = target.names[-1], target.status
    # A rename asks only the folder's permission, and would override a read-only file.
    if old and not os.access(name, os.W_OK, dir_fd=target.folder, follow_symlinks=False):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    for missing in target.missing_folders:
        with suppress(FileExistsError):
            os.mkdir(missing, dir_fd=target.folder)
        target.enter(missing)
    folder, temporary = target.folder, f".cursor-backend-{os.urandom(8).hex()}.tmp"
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    descriptor = os.open(temporary, flags, 0o600 if old else 0o666, dir_fd=folder)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if old:
                _inherit(descriptor, old)
            os.fsync(descriptor)
        yield
        os.replace(temporary, name, src_dir_fd=folder, dst_dir_fd=folder)
    except BaseException:
        with suppress(FileNotFoundError):
            os.unlink(temporary, dir_fd=folder)
        raise


def _check_regular(target: Walk) -> None:
    """Before any open, since merely opening a FIFO or a device has effects."""
    if not target.ends_in_name or (target.status and not stat.S_ISREG(target.status.st_mode)):
        raise PathRefused(_NOT_REGULAR)


def _inherit(descriptor: int, old: os.stat_result) -> None:
    with suppress(PermissionError):
        os.fchown(descriptor, old.st_uid, old.st_gid)
    # New content does not get the old program's privileges, as with a write in place.
    os.fchmod(descriptor, stat.S_IMODE(old.st_mode) & ~(stat.S_ISUID | stat.S_ISGID))
