"""Plan, make and undo the changes to one workspace. The caller holds the locks."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..errors import ErrorKind, TurnError
from ..files import digest
from . import git
from .edits import Edit, Ignore, OwnFile
from .journal import Change, Journal
from .tree import TEMPORARY, Tree

_GITIGNORE = ".gitignore"


def stage(tree: Tree, edits: Mapping[str, Edit], key: str, journal_path: Path) -> None:
    located = {_locate(tree, name, edit): edit for name, edit in edits.items()}
    contents = {}
    changes = []
    # Each file is ignored before it appears. Undoing goes in reverse.
    for path, edit in {**_ignore_files(located), **located}.items():
        if not tree.is_direct(path):
            message = f"{tree.root / path} is a symbolic link, and the backend has to write there"
            raise TurnError(ErrorKind.FILESYSTEM, message)
        before = tree.read(path)
        contents[path], added = edit.apply(before)
        changes.append(Change(str(path), edit.kind, before, digest(contents[path]), added))
    folders = sorted({folder for path in contents for folder in tree.missing_folders(path)})
    hidden = git.visible_tracked(tree.root, [change.path for change in changes])
    Journal(key, changes, [str(folder) for folder in folders], hidden).save(journal_path)

    git.hide(tree.root, hidden)
    for folder in folders:
        tree.make_folder(folder)
    for path, content in contents.items():
        tree.write(path, content)


def is_intact(tree: Tree, journal: Journal) -> bool:
    return all(
        change.is_intact(tree.read(PurePosixPath(change.path))) for change in journal.changes
    )


def undo(tree: Tree, journal_path: Path) -> None:
    """Undo all that can be undone. The rest stays in the journal, and is raised."""
    journal = Journal.load(journal_path)
    stuck: list[tuple[Change, Exception]] = []
    for change in reversed(journal.changes):
        try:
            _undo_change(tree, change)
        except (OSError, TurnError) as error:
            stuck.append((change, error))
    for folder in reversed(journal.new_folders):
        tree.remove_folder_if_empty(PurePosixPath(folder))
    git.reveal(tree.root, journal.hidden_from_git)
    if stuck:
        left = [change for change, _ in stuck]
        replace(journal, changes=left, hidden_from_git=[]).save(journal_path)
        raise stuck[0][1]
    journal_path.unlink()


def _undo_change(tree: Tree, change: Change) -> None:
    path = PurePosixPath(change.path)
    if not tree.is_direct(path):
        return  # What is behind a link that appeared meanwhile is not ours.
    current = tree.read(path)
    content = change.undone(current)
    if tree.read(temporary := path.with_name(TEMPORARY)) is not None:
        tree.remove(temporary)
    if content == current:
        return
    if content is None:
        tree.remove(path)
    else:
        tree.write(path, content)


def _locate(tree: Tree, name: str, edit: Edit) -> PurePosixPath:
    path = PurePosixPath(name)
    # A link under one of our own names could point at any file, so it is never followed.
    return (
        tree.resolve(path.parent) / path.name if isinstance(edit, OwnFile) else tree.resolve(path)
    )


def _ignore_files(edits: Mapping[PurePosixPath, Edit]) -> dict[PurePosixPath, Edit]:
    """A `.gitignore` beside the files outranks all others, and holds after a `git init` too."""
    names: dict[PurePosixPath, list[str]] = {}
    for path in edits:
        names.setdefault(path.with_name(_GITIGNORE), [_GITIGNORE, TEMPORARY]).append(path.name)
    return {path: Ignore(listed) for path, listed in names.items()}
