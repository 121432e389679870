"""Files under the workspace, reached step by step so that no link can lead a write outside."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path, PurePosixPath

from .. import limits
from ..errors import ErrorKind, TurnError
from ..files import read_regular, replace_file

TEMPORARY = "cursor-backend.tmp"
GITIGNORE = ".gitignore"
_LARGEST_STAGED = limits.IMAGE_BYTES


class Tree:
    """Paths are relative to the root. Only `resolve` follows links."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def inode(self) -> int | None:
        return self.root.stat().st_ino if self.root.is_dir() else None

    def resolve(self, path: PurePosixPath) -> PurePosixPath:
        if self.is_direct(path):
            return path
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root):
            raise TurnError(
                ErrorKind.FILESYSTEM,
                f"{self.root / path} leads to {real} through a symbolic link, "
                "and the backend writes nothing outside the workspace",
            )
        return PurePosixPath(real.relative_to(self.root))

    def is_direct(self, path: PurePosixPath) -> bool:
        return not any(map(os.path.islink, self._steps(path)))

    def missing_folders(self, path: PurePosixPath) -> list[PurePosixPath]:
        """Innermost first."""
        steps = list(self._steps(path))[-2:0:-1]
        return [path.parents[n] for n, step in enumerate(steps) if not os.path.lexists(step)]

    def read(self, path: PurePosixPath, limit: int = _LARGEST_STAGED) -> bytes | None:
        try:
            with self._parent(path) as folder:
                return read_regular(path.name, limit, dir_fd=folder)
        except FileNotFoundError:
            return None

    def mode(self, path: PurePosixPath) -> int | None:
        with suppress(FileNotFoundError):
            return (self.root / path).lstat().st_mode & 0o777
        return None

    def write(
        self, path: PurePosixPath, content: bytes, mode: int | None, *, durable: bool
    ) -> None:
        """`mode` is for a file that does not exist."""
        for missing in reversed(self.missing_folders(path)):
            with suppress(FileExistsError), self._parent(missing) as folder:
                os.mkdir(missing.name, dir_fd=folder)
        self.remove(path.with_name(TEMPORARY))
        with self._parent(path) as folder:
            replace_file(
                path.name, content, temporary=TEMPORARY, durable=durable, dir_fd=folder, mode=mode
            )

    def remove(self, path: PurePosixPath) -> None:
        with suppress(FileNotFoundError), self._parent(path) as folder:
            os.unlink(path.name, dir_fd=folder)

    def remove_folder_if_empty(self, path: PurePosixPath) -> None:
        with suppress(OSError), self._parent(path) as folder:
            os.rmdir(path.name, dir_fd=folder)

    def _steps(self, path: PurePosixPath) -> Iterator[str]:
        """The root, and each name on the way. As strings, since `pathlib` is slow."""
        return accumulate([str(self.root), *path.parts], "{}/{}".format)

    @contextmanager
    def _parent(self, path: PurePosixPath) -> Iterator[int]:
        flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
        folder = os.open(self.root, flags)
        try:
            for name in path.parts[:-1]:
                outer, folder = folder, os.open(name, flags, dir_fd=folder)
                os.close(outer)
            yield folder
        except OSError as error:
            error.filename = str(self.root / path)
            raise
        finally:
            os.close(folder)
