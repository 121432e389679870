"""A spare journal inside `.cursor`, which follows the files when they are moved or copied."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from ..errors import TurnError
from .edits import PROJECT_CONFIG, PROJECT_SERVERS, RULE_PATH, Ignore, OwnFile, Permissions, Servers
from .journal import Journal, damaged
from .tree import GITIGNORE, TEMPORARY, Tree

_CURSOR = PurePosixPath(".cursor")
# Being a `.gitignore` of everything, it is hidden from git from its first moment.
_NAME = PurePosixPath("cursor-backend", GITIGNORE)
_HEADING = b"*\n# cursor-backend undoes this when its turn ends, or in its next turn here:\n# "


def locate(tree: Tree) -> PurePosixPath:
    return tree.resolve(_CURSOR) / _NAME


def save(tree: Tree, journal: Journal) -> None:
    tree.write(locate(tree), _content(journal), 0o600, durable=False)


def remove(tree: Tree, path: PurePosixPath) -> None:
    if tree.is_direct(path):
        tree.remove(path.with_name(TEMPORARY))
        tree.remove(path)
        tree.remove_folder_if_empty(path.parent)


def adopt(tree: Tree) -> Journal | None:
    """The journal of files that were staged under another name, or from another state folder."""
    try:
        path = locate(tree)
        content = tree.read(path) or b""
    except (OSError, TurnError):
        return None  # Nothing can have been staged there.
    if not content.startswith(_HEADING):
        return None
    journal = Journal.decode(content.removeprefix(_HEADING), tree.root / path)
    if not _could_be_ours(tree, journal):
        raise damaged(tree.root / path)
    return replace(journal, inode=tree.inode, grants=[])


def follow(tree: Tree, journal: Journal) -> tuple[Journal, PurePosixPath | None]:
    """The journal as it applies now that `.cursor` may have been renamed, and its spare."""
    with suppress(OSError, TurnError):
        if tree.read(locate(tree)) is not None:
            return journal, locate(tree)
    for found in tree.root.glob(f"*/{_NAME}") if journal.changes else ():
        path = PurePosixPath(found.relative_to(tree.root))
        with suppress(OSError):
            if tree.read(path) == _content(journal):
                return _renamed(journal, path.parts[0]), path
    with suppress(TurnError):
        return journal, locate(tree)
    return journal, None


def _renamed(journal: Journal, folder: str) -> Journal:
    def moved(path: str) -> str:
        first, *rest = PurePosixPath(path).parts
        return "/".join([folder if first == _CURSOR.name else first, *rest])

    changes = [replace(change, path=moved(change.path)) for change in journal.changes]
    return replace(journal, changes=changes, new_folders=list(map(moved, journal.new_folders)))


def _content(journal: Journal) -> bytes:
    return _HEADING + replace(journal, grants=[]).encode() + b"\n"


def _could_be_ours(tree: Tree, journal: Journal) -> bool:
    """A repository can bring this file too, so it may name only what the backend stages."""
    kinds = {}
    for name, edit in ((PROJECT_CONFIG, Permissions), (PROJECT_SERVERS, Servers)):
        with suppress(TurnError):
            kinds[tree.resolve(PurePosixPath(name))] = edit.kind
    own_folders = {tree.resolve(_CURSOR), tree.resolve(PurePosixPath(RULE_PATH).parent)}
    kinds |= {folder / GITIGNORE: Ignore.kind for folder in own_folders | {p.parent for p in kinds}}
    folders = {str(folder) for path in (*kinds, locate(tree)) for folder in path.parents}
    for change in journal.changes:
        path = PurePosixPath(change.path)
        is_own = path.parent in own_folders and path.name.startswith("cursor-backend")
        expected = OwnFile.kind if is_own else kinds.get(path)
        if change.kind != expected or ".git" in change.path.casefold().split("/"):
            return False
    return set(journal.new_folders) <= folders
