"""Plan, make and undo the changes to one folder. The caller holds the locks."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from .. import limits
from ..errors import ErrorKind, TurnError
from ..files import digest, save_bytes
from . import git, spare
from .approvals import Grant
from .edits import Edit, Ignore, OwnFile, Servers
from .journal import Change, Journal
from .tree import GITIGNORE, TEMPORARY, Tree

_log = logging.getLogger(__name__)


def stage(tree: Tree, edits: Mapping[str, Edit], key: str, journal_path: Path) -> None:
    located = {_locate(tree, name, edit): edit for name, edit in edits.items()}
    contents = {}
    changes = []
    # Each file is ignored before it appears. Undoing goes in reverse.
    for path, edit in {**_ignore_files(located), **located}.items():
        _refuse_link(tree, path)
        before = tree.read(path, limits.CONFIG_BYTES)
        contents[path], added = edit.apply(before)
        if not isinstance(edit, OwnFile) and len(contents[path]) > limits.CONFIG_BYTES:
            raise _too_large(tree.root / path)
        after = digest(contents[path])
        changes.append(Change(str(path), edit.kind, before, tree.mode(path), after, added))
    paths = [spare.locate(tree), *contents] if contents else []
    folders = sorted({folder for path in paths for folder in tree.missing_folders(path)})
    hidden = git.visible_tracked(tree.root, [change.path for change in changes])
    grants = [
        Grant.note(edit.approvals, edit.entries)
        for edit in edits.values()
        if isinstance(edit, Servers) and edit.approvals
    ]
    journal = Journal(key, tree.inode, changes, list(map(str, folders)), hidden, grants)
    journal.save(journal_path)

    if contents:
        _refuse_link(tree, spare.locate(tree))
        spare.save(tree, journal)
    git.hide(tree.root, list(hidden))
    for change, (path, content) in zip(changes, contents.items(), strict=True):
        # A file that the user may take over gets the mode that they would have given it.
        mode = 0o600 if change.kind == OwnFile.kind else None
        tree.write(path, content, mode, durable=change.before is not None)


def is_intact(tree: Tree, journal: Journal) -> bool:
    return all(
        change.is_intact(tree.read(PurePosixPath(change.path))) for change in journal.changes
    )


def undo(tree: Tree, journal_path: Path, copies: Path) -> None:
    """Undo all that can be undone. The rest stays in the journal, and is raised."""
    journal = Journal.load(journal_path)
    for grant in journal.grants:
        grant.revoke()
    if journal.inode == tree.inode:
        _restore(tree, journal, journal_path, copies)
    else:
        for change in journal.changes:
            _keep_copy(tree, change, copies)
    journal_path.unlink()


def _restore(tree: Tree, journal: Journal, journal_path: Path, copies: Path) -> None:
    journal, spare_path = spare.follow(tree, journal)
    stuck: list[tuple[Change, Exception]] = []
    for change in reversed(journal.changes):
        try:
            _undo_change(tree, change, copies)
        except (OSError, TurnError) as error:
            stuck.append((change, error))
    git.reveal(tree.root, journal.hidden_from_git)
    if stuck:
        left = [change for change, _ in stuck]
        replace(journal, changes=left, hidden_from_git={}, grants=[]).save(journal_path)
        raise stuck[0][1]
    if spare_path and journal.changes:
        spare.remove(tree, spare_path)
    for folder in reversed(journal.new_folders):
        tree.remove_folder_if_empty(PurePosixPath(folder))


def _undo_change(tree: Tree, change: Change, copies: Path) -> None:
    path = PurePosixPath(change.path)
    if not tree.is_direct(path):
        _keep_copy(tree, change, copies)
        return  # What is behind a link that appeared meanwhile is not ours.
    current = tree.read(path)
    content = change.undone(current)
    if content != change.before:
        _keep_copy(tree, change, copies)
    if tree.read(temporary := path.with_name(TEMPORARY)) is not None:
        tree.remove(temporary)
    if content == current:
        return
    if content is None:
        tree.remove(path)
    else:
        tree.write(path, content, change.mode, durable=True)


def _keep_copy(tree: Tree, change: Change, copies: Path) -> None:
    """The journal may hold the only copy: git overwrites an ignored file without a word."""
    if change.before:
        original = tree.root / change.path
        copy = copies / f"{digest(change.before)[:12]}-{original.name}"
        save_bytes(copy, change.before)
        _log.warning("%s changed during a turn; what it held before is in %s", original, copy)


def _too_large(path: Path) -> TurnError:
    """We could not read it again to undo the change."""
    size = limits.in_words(limits.CONFIG_BYTES)
    return TurnError(ErrorKind.BAD_CONFIG, f"{path} would be larger than {size} once merged")


def _refuse_link(tree: Tree, path: PurePosixPath) -> None:
    if not tree.is_direct(path):
        message = f"{tree.root / path} is a symbolic link, and the backend has to write there"
        raise TurnError(ErrorKind.FILESYSTEM, message)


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
        names.setdefault(path.with_name(GITIGNORE), [GITIGNORE, TEMPORARY]).append(path.name)
    return {path: Ignore(listed) for path, listed in names.items()}
