"""Lists a folder, and the folders below it."""

import os

from .. import Json, object_at
from . import SearchCall, acp_file, unless_empty


class Call(SearchCall):
    short_form = "path"
    print_name = "lsToolCall"
    error_keys = ("path",)
    acp_title = "List Directory"

    def run(self) -> str:
        self._files: list[str] = self.args.get("files", [])
        if not self.is_scripted and "files" not in self.args:
            folder = self.cli.home.shield(self.args["path"])
            os.listdir(folder)  # Fails the call if it is no folder.
            self._files = [os.path.relpath(path, folder) for path in self.readable_files()]
        return "\n".join(self._files)

    def print_args(self) -> Json:
        return {"path": self.args["path"], "ignore": [], "toolCallId": self.id}

    def print_success(self) -> Json:
        return {"directoryTreeRoot": _tree(self.args["path"], self._files)}

    def print_refusal(self) -> Json:
        reason = self.text or self.cli.message("read-denied")
        return {"rejected": {"path": self.args["path"], "reason": reason}}

    def acp_refinement(self) -> Json:
        return acp_file("List", self.args["path"])

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        files = _files(object_at(result, "directoryTreeRoot"))
        return {"path": args.get("path") or ".", **unless_empty(files=files)}


def _tree(folder: str, files: list[str]) -> Json:
    """A name that ends in a slash is a folder with nothing listed in it."""
    below: dict[str, list[str]] = {}
    suffixes: dict[str, int] = {}
    for name in files:
        first, slash, rest = name.partition("/")
        if slash:
            below.setdefault(first, []).extend(filter(None, [rest]))
        if suffix := os.path.splitext(name)[1]:
            suffixes[suffix] = suffixes.get(suffix, 0) + 1
    return {
        "absPath": folder,
        "childrenDirs": [_tree(f"{folder}/{name}", below[name]) for name in below],
        "childrenFiles": [{"name": name} for name in files if "/" not in name],
        "childrenWereProcessed": True,
        "fullSubtreeExtensionCounts": suffixes,
        "numFiles": sum(not name.endswith("/") for name in files),
    }


def _files(tree: Json) -> list[str]:
    return [file["name"] for file in tree.get("childrenFiles", ())] + [
        f"{os.path.basename(folder['absPath'])}/{name}"
        for folder in tree.get("childrenDirs", ())
        for name in _files(folder) or [""]
    ]
