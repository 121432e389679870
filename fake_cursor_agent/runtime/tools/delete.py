"""Deletes a file, under the rules for writing it."""

import os

from .. import Json
from ..files import read_text
from . import REJECTED, ToolCall, acp_file, unless_empty


class Call(ToolCall):
    short_form = "path"
    rule = "Write"
    print_name = "deleteToolCall"
    error_keys = ("path",)
    acp_title, acp_kind, acp_input = "Delete File", "delete", "later"

    def run(self) -> str:
        self._before: str = self.args.get("before", "")
        if not self.is_scripted:
            path = self.cli.home.shield(self.args["path"])
            self._before = read_text(path)
            os.unlink(path)
        return f"Deleted {self.args['path']}"

    def print_args(self) -> Json:
        return {"path": self.args["path"], "toolCallId": self.id}

    def print_success(self) -> Json:
        path, size = self.args["path"], len(self._before.encode(errors="replace"))
        return {
            "path": path,
            "deletedFile": path,
            "fileSize": str(size),
            "prevContent": self._before,
        }

    def print_refusal(self) -> Json:
        path = self.args["path"]
        if self.outcome == REJECTED:
            return {"rejected": {"path": path, "reason": self.text}}
        error, is_read_only = self.print_denial("write-denied", path=path).values()
        denial = {"path": path, "clientVisibleError": error, "isReadonly": is_read_only}
        return {"permissionDenied": denial}

    def acp_refinement(self) -> Json:
        return acp_file("Delete", self.args["path"])

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        before = unless_empty(before=result.get("prevContent"))
        return {"path": args.get("path") or "unknown", **before}
